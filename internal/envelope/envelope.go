// Package envelope takes off what a container runtime writes round each line of a log.
package envelope

import "time"

// Format is a runtime's way of writing a log.
type Format uint8

// The formats.
const (
	CRI Format = iota
	Docker
)

// Line is a line of a runtime's log, taken apart. Its slices point into the
// input or the Reader, and last until the Reader's next call.
type Line struct {
	Format Format
	// Text is what the program printed. Docker's keeps its newline; CRI's has none.
	Text []byte
	// Partial says that the stream's next line continues this one.
	Partial bool
	Stdout  bool
	// Stamp is Time as the runtime printed it.
	Stamp []byte
	Time  time.Time
	// Tag is CRI's "F" or "P".
	Tag []byte
	// Attrs are the labels that Docker was told to add, in their order. They are nil if the line has no such key.
	Attrs []Attr
}

// Attr is a member of Docker's "attrs", decoded.
type Attr struct{ Key, Value []byte }

// Stream returns "stdout" or "stderr".
func (l *Line) Stream() string {
	if l.Stdout {
		return "stdout"
	}
	return "stderr"
}

// Reader takes envelopes off. Its zero value is ready; it is not safe for concurrent use.
type Reader struct {
	// Lenient also takes CRI lines that Fluent Bit's parser refuses: those with
	// further tags, and empty ones from which an editor has cut the last space.
	Lenient bool

	line    Line
	scratch []byte
	attrs   []Attr
}

// Unwrap takes apart a line that has no line end, or returns nil if it has no
// envelope. It never writes into text, and allocates only to grow its buffers.
func (r *Reader) Unwrap(text []byte) *Line {
	if len(text) < len("2006-01-02T15:04:05Z stdout F") {
		return nil
	}
	if text[0] == '{' && r.readDocker(text) || text[4] == '-' && r.readCRI(text) {
		return &r.line
	}
	return nil
}

// Release drops the references to the last input, and the buffers if a huge line has grown them.
func (r *Reader) Release() {
	const keptBytes, keptAttrs = 64 << 10, 64
	r.line = Line{}
	if cap(r.scratch) > keptBytes || cap(r.attrs) > keptAttrs {
		r.scratch, r.attrs = nil, nil
	}
	clear(r.attrs[:cap(r.attrs)])
}

func (l *Line) setStream(name []byte) bool {
	l.Stdout = string(name) == "stdout"
	return l.Stdout || string(name) == "stderr"
}

// setTime reads the RFC 3339 time that starts text.
func (l *Line) setTime(text []byte) bool {
	stamp := ReadStamp(text)
	l.Stamp, l.Time = text[:stamp.Length], stamp.Time
	return stamp.Zoned && text[len("2006-01-02")] == 'T'
}
