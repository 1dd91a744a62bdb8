package savedlog

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// unsupported formats hold logs, but would come out as noise if read as text.
var unsupported = []struct {
	offset int
	magic  string
	advice string
}{
	{0, "\x28\xb5\x2f\xfd", "compressed with zstd: unpack it first"},
	{0, "\xfd7zXZ\x00", "compressed with xz: unpack it first"},
	{4, "1AY&SY", "compressed with bzip2: unpack it first"},
	{0, "PK\x03\x04", "a zip archive: unpack it first"},
	{257, "ustar\x00", "a tar archive: unpack it first"},
	{257, "ustar  \x00", "a tar archive: unpack it first"},
	{0, "LPKSHHRH", "a binary journal: read it with journalctl --file and -o json"},
}

// decode undoes gzip and UTF-16.
func decode(input io.Reader) (*bufio.Reader, error) {
	buffered := bufio.NewReaderSize(input, readSize)
	start, err := opening(buffered)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(start, []byte("\x1f\x8b")) {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, fmt.Errorf("damaged gzip data: %w", err)
		}
		buffered = bufio.NewReaderSize(gzipReader{unzipped}, readSize)
		if start, err = opening(buffered); err != nil {
			return nil, err
		}
	}
	for _, format := range unsupported {
		if len(start) > format.offset && bytes.HasPrefix(start[format.offset:], []byte(format.magic)) {
			return nil, errors.New(format.advice)
		}
	}
	if bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff")) {
		return bufio.NewReaderSize(transform.NewReader(buffered, unicode.BOMOverride(transform.Nop)), readSize), nil
	}
	return buffered, nil
}

// opening returns the bytes that are there to look at. It waits for two only,
// so that a pipe's first line is not held back.
func opening(input *bufio.Reader) ([]byte, error) {
	if _, err := input.Peek(2); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return input.Peek(input.Buffered())
}

// gzipReader says that an error is about gzip; "unexpected EOF" alone does not.
type gzipReader struct{ *gzip.Reader }

func (g gzipReader) Read(p []byte) (int, error) {
	n, err := g.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("damaged gzip data: %w", err)
	}
	return n, err
}
