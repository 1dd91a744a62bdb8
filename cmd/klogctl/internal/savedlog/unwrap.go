package savedlog

import (
	"bytes"
	"regexp"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/internal/envelope"
	"github.com/fluentbitklog/fluent-bit-klog/internal/scan"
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
	runtime envelope.Reader
	entry   journalEntry
	sources sources
	file    *Origin
	section source // the container whose part of a cluster-info dump this is, else the file
	journal Line   // the envelope of the previous line, if journalctl printed it
	indent  int    // and its width
}

func newUnwrapper(options Options) unwrapper {
	return unwrapper{now: options.Now, runtime: envelope.Reader{Lenient: true}, file: &options.Origin, section: source{origin: &options.Origin}}
}

type provenForms struct{ compose, timestamp, wallClock, journal bool }

// believe says whether a doubtful envelope is one, and remembers if so.
func believe(proven *bool, certain bool, rest []byte) bool {
	*proven = *proven || certain || startsKlog(rest)
	return *proven
}

const glogWarning = "ERROR: logging before flag.Parse: "

var sectionMark = regexp.MustCompile(`^==== (START|END) logs for container (\S+) of pod (\S+) ====$`)

func (u *unwrapper) unwrap(line *unwrapped) {
	line.Source, line.Origin = u.section.name, u.section.origin
	indent := u.indent
	u.indent = 0
	switch {
	case startsKlog(line.Text):
		u.proven = provenForms{}
	case u.runtimeEnvelope(line):
	case line.Text[0] == '{':
		u.journalJSON(line)
	case indent > 0 && u.journalContinuation(line, indent):
	case u.sectionMark(line):
	default:
		named := u.kubectlPrefix(line) || u.composePrefix(line)
		_ = named && (u.runtimeEnvelope(line) || u.journalJSON(line)) || u.timestamp(line) ||
			!named && (u.journalShort(line) || u.journalFull(line)) || u.wallClock(line)
	}
	if scan.HasPrefix(line.Text, glogWarning) && startsKlog(line.Text[len(glogWarning):]) {
		line.Text = line.Text[len(glogWarning):]
	}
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
	u.section, u.proven, line.Source, line.Origin = source{origin: u.file}, provenForms{}, "", u.file
	if string(mark[1]) == "START" {
		name := string(mark[3]) + "/" + string(mark[2])
		origin := podOrigin(name)
		u.section = source{name, &origin}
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
	name := line.Text[start:c.at]
	if !c.literal("]") || !c.separator() {
		return false
	}
	line.Text = c.rest()
	u.sources.set(&line.Line, name, podOrigin)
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
	if stamp, _ := inner.stamp(); !stamp.Zoned || !inner.separator() {
		inner = c
	}
	if !believe(&u.proven.compose, numbered, inner.rest()) {
		return false
	}
	line.Text = c.rest()
	u.sources.set(&line.Line, name, composeOrigin)
	return true
}

// dockerPiece is the length at which Docker cuts a line.
const dockerPiece = 16 << 10

// runtimeEnvelope takes off the envelope of CRI or of Docker's json-file.
func (u *unwrapper) runtimeEnvelope(line *unwrapped) bool {
	inner := u.runtime.Unwrap(line.Text)
	if inner == nil || inner.Format == envelope.Docker && line.Rest != nil {
		return false
	}
	line.Text, line.Output, line.partial = inner.Text, inner.Stream(), inner.Partial
	line.Time, line.Zoned = inner.Time, !inner.Time.IsZero()
	if inner.Format == envelope.Docker {
		if line.doubtful = inner.Partial && len(inner.Text) < dockerPiece; !inner.Partial {
			line.Text = trimLineEnd(line.Text)
		}
	}
	return true
}

// timestamp takes off the RFC 3339 time of `kubectl logs --timestamps`, or the envelope of journalctl's short-iso.
func (u *unwrapper) timestamp(line *unwrapped) bool {
	c := cursor{text: line.Text}
	stamp, _ := c.stamp()
	if !stamp.Zoned || !c.separator() {
		return false
	}
	inner := line.Line
	inner.Time, inner.Zoned = stamp.Time, true
	if (stamp.Decimals == 0 || stamp.Decimals == 6) && u.journalFields(line, inner, c, false) {
		return true
	}
	// Programs print milliseconds or microseconds; runtimes print nanoseconds.
	if !believe(&u.proven.timestamp, stamp.Decimals > 6, c.rest()) {
		return false
	}
	inner.Text = c.rest()
	line.Line = inner
	return true
}

// wallClock takes off "2026-03-10 17:00:00 ", which log viewers put before a line.
func (u *unwrapper) wallClock(line *unwrapped) bool {
	c := cursor{text: line.Text}
	stamp, ok := c.stamp()
	if !ok || stamp.Zoned || !c.separator() {
		return false
	}
	// Many programs start their lines with a time that has decimals, so that one is never taken on trust.
	if !startsKlog(c.rest()) && stamp.Decimals > 0 || !believe(&u.proven.wallClock, false, c.rest()) {
		return false
	}
	line.Time, line.Text = stamp.Time, c.rest()
	return true
}

// startsKlog is a glance at the first bytes, enough to tell where an envelope ends.
func startsKlog(text []byte) bool {
	if len(text) < len(`{"ts":1`) {
		return false
	}
	switch text[0] {
	case '{':
		return scan.HasPrefix(text, `{"ts":`) && isDigit(text[len(`{"ts":`)])
	case 'I', 'W', 'E', 'F':
		const clockShape, clockLimits = 0x30303a30303a3030, 0x0909000909000909 // "00:00:00"
		space := scan.SkipDigits(text, 1)
		if space != len("I0310") && space != len("I20260310") || len(text) < space+len(" 09:00:00.") {
			return false
		}
		_, isClock := scan.DigitsAs(text[space+1:], clockShape, clockLimits)
		return isClock && text[space] == ' ' && text[space+len(" 09:00:00")] == '.'
	}
	return false
}
