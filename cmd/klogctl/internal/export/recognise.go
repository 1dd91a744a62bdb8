package export

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/fluentbitklog/fluent-bit-klog/internal/field"
	"github.com/fluentbitklog/fluent-bit-klog/internal/scan"
)

// recognise returns the reader of a file that is not one of lines, and the input from its start again.
// It waits for no more than the first line, or the first JSON value.
func (r *Reader) recognise(input io.Reader) (read func(io.Reader) error, whole io.Reader) {
	const maxOpening = 4 << 20
	opening := &rewinder{input: input}
	buffered := bufio.NewReader(io.LimitReader(opening, maxOpening))
	switch first := firstNonBlank(buffered); {
	case first == '{' || first == '[':
		if r.isJSONDocument(buffered) {
			read = func(input io.Reader) error { return r.readJSON(input, 1) }
		}
	case first != 0:
		if table, ok := readHeader(buffered); ok {
			read = func(input io.Reader) error { return r.readCSV(input, table) }
		}
	}
	opening.rewound = true
	return read, opening
}

func firstNonBlank(input *bufio.Reader) byte {
	for {
		c, err := input.ReadByte()
		if err != nil {
			return 0
		}
		if c > ' ' {
			_ = input.UnreadByte() // cannot fail after ReadByte
			return c
		}
	}
}

// rewinder gives again what was read before it was rewound, and how that ended.
type rewinder struct {
	input   io.Reader
	seen    bytes.Buffer
	err     error
	rewound bool
}

func (r *rewinder) Read(p []byte) (n int, err error) {
	if r.rewound && r.seen.Len() > 0 {
		return r.seen.Read(p)
	}
	if r.err == nil {
		if n, r.err = r.input.Read(p); !r.rewound {
			r.seen.Write(p[:n])
		}
	}
	return n, r.err
}

// mayBeStored turns most programs' own JSON away without decoding it.
func mayBeStored(text []byte) bool {
	if scan.HasPrefix(text, `{"level":`) || scan.HasPrefix(text, `{"ts":`) {
		return bytes.Contains(text, []byte(field.Format.String()))
	}
	var member scan.Member
	for object := (scan.Object{Text: text}); object.Next(&member); {
		key := string(member.Key[1 : len(member.Key)-1])
		if key == "_source" || key == "_index" || key == "event" || key == "kubernetes" || key == field.Format.String() || isTextKey(flatKey(key)) || isStateKey(key) {
			return true
		}
	}
	return isResponse(text)
}

func isResponse(text []byte) bool {
	start := text[:min(len(text), 4<<10)]
	return bytes.Contains(start, []byte(`"hits":[`)) || bytes.Contains(start, []byte(`"resultType":"streams"`))
}

func isTextKey(key string) bool {
	return slices.Contains(originalKeys, key) || slices.Contains(messageKeys, key) || slices.Contains(lineKeys, key)
}

func isStateKey(key string) bool {
	return strings.HasSuffix(key, field.State.String()) || strings.HasSuffix(key, field.Event.String())
}
