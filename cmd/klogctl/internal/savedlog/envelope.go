package savedlog

import (
	"bytes"
	"regexp"
	"time"
)

// unwrapped is a line of the input with its envelopes taken off.
type unwrapped struct {
	Line
	partial bool // the stream's next line continues this one
	// doubtful is set on a piece that is too short for a runtime to have cut
	// it: it may as well be a whole line that lacks its newline.
	doubtful bool
}

// unwrapper takes envelopes off the lines of one input.
//
// Some envelopes look like the start of a program's own line. These come off
// only if klog follows them, or did so on an earlier line, so that other
// programs' logs stay whole.
type unwrapper struct {
	now     func() time.Time
	proven  provenForms
	section string // the container whose part of a cluster-info dump this is
	source  string // the latest name, kept to save making it again
	journal Line   // the envelope of the previous line, if journalctl printed it
	indent  int    // and its width
}

type provenForms struct{ compose, timestamp, wallClock, journal bool }

// believe says whether a doubtful envelope is one, and remembers if so.
func believe(proven *bool, certain bool, rest []byte) bool {
	*proven = *proven || certain || startsKlog(rest)
	return *proven
}

var (
	sectionMark = regexp.MustCompile(`^==== (START|END) logs for container (\S+) of pod (\S+) ====$`)
	glogWarning = []byte("ERROR: logging before flag.Parse: ")
)

func (u *unwrapper) unwrap(line *unwrapped) {
	line.Source = u.section
	indent := u.indent
	u.indent = 0
	switch {
	case startsKlog(line.Text):
		u.proven = provenForms{}
	case indent > 0 && u.journalContinuation(line, indent):
	case u.sectionMark(line):
	default:
		named := u.kubectlPrefix(line) || u.composePrefix(line)
		_ = u.jsonEnvelope(line) || u.timestamp(line) || !named && (u.journalShort(line) || u.journalFull(line)) || u.wallClock(line)
		if rest, ok := bytes.CutPrefix(line.Text, glogWarning); ok && startsKlog(rest) {
			line.Text = rest
		}
	}
}

func (u *unwrapper) name(source []byte) string {
	if u.source != string(source) {
		u.source = string(source)
	}
	return u.source
}

// sectionMark follows the lines between which `kubectl cluster-info dump` puts a container's log.
func (u *unwrapper) sectionMark(line *unwrapped) bool {
	if line.Text[0] != '=' {
		return false
	}
	mark := sectionMark.FindSubmatch(line.Text)
	if mark == nil {
		return false
	}
	u.section, u.proven, line.Source = "", provenForms{}, ""
	if string(mark[1]) == "START" {
		u.section = string(mark[3]) + "/" + string(mark[2])
	}
	return true
}

// kubectlPrefix takes off "[pod/web-0/app] ".
func (u *unwrapper) kubectlPrefix(line *unwrapped) bool {
	c := cursor{text: line.Text}
	if !c.literal("[pod/") {
		return false
	}
	start := c.at
	if len(c.span(isNameByte)) == 0 || !c.literal("/") || len(c.span(isNameByte)) == 0 {
		return false
	}
	source := line.Text[start:c.at]
	if !c.literal("]") || !c.separator() {
		return false
	}
	line.Source, line.Text = u.name(source), c.rest()
	return true
}

// composePrefix takes off "scheduler-1  | ", coloured or not.
func (u *unwrapper) composePrefix(line *unwrapped) bool {
	c := cursor{text: line.Text}
	c.colour()
	name := c.span(isNameByte)
	if len(name) == 0 || len(c.span(isSpace)) == 0 || !c.literal("|") {
		return false
	}
	reset := c.colour()
	if !c.separator() {
		return false
	}
	if !reset && line.Text[0] == escape {
		c.colour()
	}
	service := bytes.TrimRight(name, "0123456789")
	numbered := len(service) < len(name) && len(service) > 1 && bytes.ContainsAny(service[len(service)-1:], "-_") && !isDigit(name[0])
	inner := c
	if _, stamped := inner.rfc3339(); !stamped || !inner.separator() {
		inner = c
	}
	if !believe(&u.proven.compose, numbered, inner.rest()) {
		return false
	}
	line.Source, line.Text = u.name(name), c.rest()
	return true
}

// timestamp takes off the envelopes that open with an RFC 3339 time: CRI's,
// that of journalctl's short-iso, and that of `kubectl logs --timestamps`.
func (u *unwrapper) timestamp(line *unwrapped) bool {
	c := cursor{text: line.Text}
	stamp, ok := c.rfc3339()
	if !ok || !c.separator() {
		return false
	}
	envelope := line.Line
	envelope.Time, envelope.Zoned = stamp.time, true
	if output, partial, rest, ok := criFields(c); ok {
		envelope.Output, envelope.Text = output, rest
		line.Line, line.partial = envelope, partial
		return true
	}
	if (stamp.decimals == 0 || stamp.decimals == 6) && u.journalFields(line, envelope, c, false) {
		return true
	}
	// Programs print milliseconds or microseconds; runtimes print nanoseconds.
	if !believe(&u.proven.timestamp, stamp.decimals > 6, c.rest()) {
		return false
	}
	envelope.Text = c.rest()
	line.Line = envelope
	return true
}

func criFields(c cursor) (output string, partial bool, rest []byte, ok bool) {
	switch {
	case c.literal("stderr "):
		output = "stderr"
	case c.literal("stdout "):
		output = "stdout"
	default:
		return "", false, nil, false
	}
	partial = c.literal("P")
	if !partial && !c.literal("F") {
		return "", false, nil, false
	}
	if c.literal(":") { // the format allows further tags
		c.span(isNotSpace)
	}
	ok = c.separator()
	return output, partial, c.rest(), ok
}

// wallClock takes off "2026-03-10 17:00:00 ", which log viewers put before a line.
func (u *unwrapper) wallClock(line *unwrapped) bool {
	c := cursor{text: line.Text}
	stamp, ok := c.dateAndClock()
	if !ok || !c.separator() {
		return false
	}
	// Many programs start their lines with a time that has decimals, so that one is never taken on trust.
	if !startsKlog(c.rest()) && stamp.decimals > 0 || !believe(&u.proven.wallClock, false, c.rest()) {
		return false
	}
	line.Time, line.Text = stamp.time, c.rest()
	return true
}

// startsKlog is a glance at the first bytes, enough to tell where an envelope ends.
func startsKlog(text []byte) bool {
	c := cursor{text: text}
	if c.literal(`{"ts":`) {
		return len(c.span(isDigit)) > 0
	}
	if !c.literal("I") && !c.literal("E") && !c.literal("W") && !c.literal("F") {
		return false
	}
	date := len(c.span(isDigit))
	return (date == 4 || date == 8) && c.literal(" ") && c.shape("00:00:00.")
}
