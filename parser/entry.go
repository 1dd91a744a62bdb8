package parser

import "time"

// Format is the form in which an entry was written.
type Format uint8

// The formats.
const (
	Text         Format = iota + 1 // klog's or glog's header, then a body
	JSON                           // --logging-format=json
	Continuation                   // a later line of a Text entry
	Foreign                        // zap or logrus; see Parser.ParseForeign
)

// String returns the format's name in lower case.
func (f Format) String() string {
	return [...]string{"", "text", "json", "continuation", "foreign"}[f]
}

// Severity is an entry's level. It is zero if the line does not show it.
type Severity uint8

// The severities, in rising order.
const (
	Info Severity = iota + 1
	Warning
	Error
	Fatal
)

// String returns the severity's name in lower case.
func (s Severity) String() string {
	return [...]string{"", "info", "warning", "error", "fatal"}[s]
}

// Pair is one key and value of a structured entry. A quoted value is decoded;
// any other is as printed. The key is fit to be a field name in a search
// index: dots are replaced with "_", and an empty key is "_".
type Pair struct {
	Key, Value []byte
}

// Entry is a parsed line. All its text is valid UTF-8, and a nil slice means
// that the line has no such part. The slices point into the line or into the
// Parser, so they last until the line changes or the Parser is used again.
type Entry struct {
	Format   Format
	Severity Severity

	HasPID       bool
	HasVerbosity bool
	// Partial is set if some of the line is in neither Message nor a pair.
	Partial bool
	// inBlock is set if the line ends inside a key=< block.
	inBlock bool

	Clock     Clock     // the time of a Text or Continuation entry
	Time      time.Time // the time of a JSON or Foreign entry, or zero
	PID       int64
	Verbosity int64

	Dir  []byte // the source file's directory
	File []byte // the source file's base name
	Line int64  // meaningful if File is not nil

	// Body is all that follows a text header, or the whole line if it has none.
	Body []byte
	// Message is a structured entry's message, decoded, or else Body.
	Message []byte
	Logger  []byte // the "logger" pair
	Err     []byte // the "err" pair
	Pairs   []Pair // the other pairs, each key once, in order of first appearance
}

// Value returns the value of a key in Pairs, or nil.
func (e *Entry) Value(key string) []byte {
	for i := range e.Pairs {
		if string(e.Pairs[i].Key) == key {
			return e.Pairs[i].Value
		}
	}
	return nil
}
