package parser

import "bytes"

const (
	// maxHeaderBytes bounds the search for the end of a header.
	maxHeaderBytes = 1024
	// glogWarning precedes each line that glog writes before flags are parsed.
	glogWarning = "ERROR: logging before flag.Parse: "
)

var severityOfLetter = [256]Severity{'I': Info, 'W': Warning, 'E': Error, 'F': Fatal}

func trimGlogWarning(line []byte) []byte {
	if hasPrefix(line, glogWarning) {
		return line[len(glogWarning):]
	}
	return line
}

// mayBeHeader turns most other text away at the second byte.
func mayBeHeader(line []byte) bool {
	return len(line) >= len("I0102 15:04:05.000000]") && isDigit(line[1]) && severityOfLetter[line[0]] != 0
}

// readHeader reads "Lmmdd hh:mm:ss.uuuuuu pid file:line] " and returns the rest.
func (e *Entry) readHeader(line []byte) (body []byte, ok bool) {
	e.Severity = severityOfLetter[line[0]]
	rest, ok := e.Clock.read(line[1:])
	if !ok || len(rest) == 0 {
		return nil, false
	}
	if rest[0] == ']' { // ktesting prints neither pid nor source
		return bodyAfterBracket(rest[1:])
	}

	start := skipSpaces(rest, 0)
	end := skipDigits(rest, start)
	if start == 0 || end == len(rest) || rest[end] != ' ' {
		return nil, false
	}
	if e.PID, e.HasPID = parseDigits(rest[start:end]); !e.HasPID {
		return nil, false
	}
	return e.readSourceAndBracket(rest[end+1:])
}

// readSourceAndBracket stops at the first ":digits]", because a file's name is
// not escaped and a message may hold an address in brackets.
func (e *Entry) readSourceAndBracket(rest []byte) (body []byte, ok bool) {
	within := rest[:min(len(rest), maxHeaderBytes/2)]
	for end := 0; ; end++ {
		distance := bytes.IndexByte(within[end:], ']')
		if distance < 0 {
			return nil, false
		}
		end += distance
		if body, ok := bodyAfterBracket(rest[end+1:]); ok && e.setSource(rest[:end]) {
			return body, bytes.IndexByte(rest[:end], '\n') < 0
		}
	}
}

func bodyAfterBracket(rest []byte) (body []byte, ok bool) {
	if len(rest) == 0 {
		return rest, true
	}
	return rest[1:], rest[0] == ' ' || rest[0] == '\n'
}

// setSource reads "[dir/]file:line".
func (e *Entry) setSource(source []byte) bool {
	colon := len(source) - 1
	for colon > 0 && isDigit(source[colon]) {
		colon--
	}
	if colon <= 0 || source[colon] != ':' {
		return false
	}
	line, ok := parseDigits(source[colon+1:])
	if !ok {
		return false
	}
	e.File, e.Line = source[:colon], line
	if bytes.IndexByte(e.File, '/') >= 0 { // much quicker than the search backwards
		slash := bytes.LastIndexByte(e.File, '/')
		e.Dir, e.File = e.File[:max(slash, 1)], e.File[slash+1:]
	}
	return true
}
