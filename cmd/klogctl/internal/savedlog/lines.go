package savedlog

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

var byteOrderMark = []byte("\ufeff")

// lineReader cuts text into lines of any length.
type lineReader struct {
	input   *bufio.Reader
	line    spool
	number  int
	readErr error
}

func newLineReader(input *bufio.Reader) *lineReader {
	// The limit leaves room for a JSON envelope around the longest text that is parsed.
	return &lineReader{input: input, line: spool{limit: 2 * maxText}}
}

// next returns the next line without its line end. An error is the spool's;
// err reports why the input ended.
func (r *lineReader) next() (line *spool, ok bool, err error) {
	r.line.reset()
	for r.readErr == nil {
		piece, readErr := r.input.ReadSlice('\n')
		more := errors.Is(readErr, bufio.ErrBufferFull)
		if more && bytes.HasSuffix(piece, []byte("\r")) && r.input.UnreadByte() == nil {
			piece = piece[:len(piece)-1] // it may be half of a CRLF
		}
		if !more {
			r.readErr = readErr
			piece = trimLineEnd(piece)
		}
		if len(r.line.head) == 0 {
			piece = bytes.TrimPrefix(piece, byteOrderMark) // concatenated files have several
		}
		if _, err := r.line.Write(piece); err != nil {
			return nil, false, err
		}
		if !more {
			r.number++
			return &r.line, readErr == nil || len(r.line.head) > 0, nil
		}
	}
	return nil, false, nil
}

func (r *lineReader) err() error {
	if errors.Is(r.readErr, io.EOF) {
		return nil
	}
	return r.readErr
}

func trimLineEnd(text []byte) []byte {
	return bytes.TrimRight(bytes.TrimSuffix(text, []byte("\n")), "\r")
}
