package parser

import "github.com/fluentbitklog/fluent-bit-klog/internal/scan"

// Places in a header of klog's own layout.
const (
	secondsAt = len("I0102 15:04:")
	pidAt     = len("I0102 15:04:05.000000")
	sourceAt  = len("I0102 15:04:05.000000 1234567 ")
	tailBytes = len(".go:1234567] ")
	lastDot   = maxHeaderBytes / 4 // well within what readHeader searches
)

// lastHeader is the minute and the pid of the last header, which most lines repeat.
type lastHeader struct {
	printed [3]uint64 // "0102 15:", "2 15:04:" and "1234567 "
	clock   Clock
	pid     int64
}

// keep takes a line that readHeader has read into e.
func (h *lastHeader) keep(line []byte, e *Entry) {
	if _, isPadded := scan.PaddedNumber(line[pidAt:]); isPadded && e.Clock.Year == 0 {
		h.printed = [...]uint64{scan.Word(line[1:]), scan.Word(line[secondsAt-8:]), scan.Word(line[pidAt+1:])}
		h.clock, h.pid = e.Clock, e.PID
	}
}

// readFast is readHeader for a line that repeats h, and whose source is like some_name.go.
// It returns the header's length, or 0 and changes nothing.
func (h *lastHeader) readFast(line []byte, e *Entry) int {
	if len(line) < sourceAt {
		return 0
	}
	head := (*[sourceAt]byte)(line)
	tens := head[secondsAt] - '0'
	digits, isTime := scan.DigitsAs(head[secondsAt+1:], microShape, microLimits)
	if !isTime || tens > 5 || head[pidAt] != ' ' ||
		scan.Word(head[1:]) != h.printed[0] || scan.Word(head[secondsAt-8:]) != h.printed[1] || scan.Word(head[pidAt+1:]) != h.printed[2] {
		return 0
	}
	dot := scan.IndexBelow(line, sourceAt, 'A')
	if dot < sourceAt || dot > lastDot || dot+tailBytes > len(line) {
		return 0
	}
	tail := (*[tailBytes]byte)(line[dot : dot+tailBytes])
	number, width := scan.LeadingNumber(scan.Word(tail[4:]))
	if string(tail[:4]) != ".go:" || uint(width-1) >= 7 || tail[4+width] != ']' || tail[5+width] != ' ' {
		return 0
	}
	e.Severity, e.Clock, e.HasPID, e.PID = severityOfLetter[line[0]], h.clock, true, h.pid
	e.Clock.Second, e.Clock.Microsecond = tens*10+uint8(digits), microsecondOf(digits)
	e.File, e.Line = line[sourceAt:dot+len(".go")], number
	return dot + width + len(".go:] ")
}
