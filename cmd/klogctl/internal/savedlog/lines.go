package savedlog

import (
	"bufio"
	"errors"
	"io"

	"github.com/fluentbitklog/fluent-bit-klog/internal/scan"
)

const byteOrderMark = "\ufeff"

// lineReader cuts text into lines of any length.
type lineReader struct {
	input   *bufio.Reader
	long    spool
	number  int
	readErr error
}

func newLineReader(input *bufio.Reader) *lineReader {
	// The limit leaves room for a JSON envelope around the longest text that is parsed.
	return &lineReader{input: input, long: spool{limit: 2 * maxText}}
}

// next returns the next line without its line end, and what of it is not in
// memory. An error is the spool's; err reports why the input ended.
func (r *lineReader) next() (text []byte, rest io.Reader, ok bool, err error) {
	if r.readErr != nil {
		return nil, nil, false, nil
	}
	r.number++
	text, r.readErr = r.input.ReadSlice('\n')
	if scan.HasPrefix(text, byteOrderMark) { // concatenated files have several
		text = text[len(byteOrderMark):]
	}
	if r.readErr != nil && errors.Is(r.readErr, bufio.ErrBufferFull) {
		err = r.readLong(text)
		return r.long.head, r.long.rest(), err == nil, err
	}
	text = trimLineEnd(text)
	return text, nil, r.readErr == nil || len(text) > 0, nil
}

// readLong collects a line that is longer than the input's buffer.
func (r *lineReader) readLong(piece []byte) error {
	r.long.reset()
	for ; errors.Is(r.readErr, bufio.ErrBufferFull); piece, r.readErr = r.input.ReadSlice('\n') {
		if scan.HasSuffix(piece, "\r") && r.input.UnreadByte() == nil {
			piece = piece[:len(piece)-1] // it may be half of a CRLF
		}
		if _, err := r.long.Write(piece); err != nil {
			return err
		}
	}
	_, err := r.long.Write(trimLineEnd(piece))
	return err
}

func (r *lineReader) err() error {
	if errors.Is(r.readErr, io.EOF) {
		return nil
	}
	return r.readErr
}

func trimLineEnd(text []byte) []byte {
	text = scan.TrimLineEnd(text)
	for scan.HasSuffix(text, "\r") {
		text = text[:len(text)-1]
	}
	return text
}
