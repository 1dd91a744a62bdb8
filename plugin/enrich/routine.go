package enrich

import (
	"math"

	"github.com/fluentbitklog/fluent-bit-klog/parser"
	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
	"github.com/fluentbitklog/fluent-bit-klog/plugin/event"
)

// Nine text lines in ten are routine: they have klog's usual header, with the
// stream and minute of the line before, and they open no block. This file is a
// shortcut through examine and write for them, at half the cost. It must give
// the same bytes and state, which TestShortcutChangesNothing checks.

// shortcut is how far the options allow it.
type shortcut struct {
	allowed      bool
	copiesLines  bool // a plain line is copied as it is, and its record's time can only change its year
	maxBodyBytes int
}

func newShortcut(o *Options, w *writer) shortcut {
	return shortcut{
		allowed:      w.canWriteRoutine(),
		copiesLines:  o.keepOriginal && o.parseFields && !o.useKlogTime && o.zone == nil,
		maxBodyBytes: min(o.maxValueBytes, math.MaxUint16),
	}
}

// routine is what there is to add to a routine line.
type routine struct {
	header    *lineStart
	entry     *parser.Entry // with Severity and File, but no more of the header
	line, pid uint32
	time      int64
	process   *process
	status    *election.Status // nil if there is no election state
}

// A fatal line may be followed by a goroutine dump.
var routineSeverities = [256]parser.Severity{'I': parser.Info, 'W': parser.Warning, 'E': parser.Error}

// appendRoutineLines appends the events that come next, for as long as they are
// routine lines with no other key.
func (e *Enricher) appendRoutineLines(out []byte) []byte {
	for {
		line, readAt := e.events.PeekLine()
		if !line.Exists() || uint64(int64(readAt)-e.precedent.readAt) > coveredSeconds || !e.examineRoutine(nil, e.events.LineText(line)) {
			return out
		}
		var countAt, added int
		out, countAt = e.events.AppendLine(out, line)
		out, added = e.writer.appendRoutine(out, &e.routine, &e.precedent)
		out[countAt] += byte(added)
	}
}

// writeRoutine is write for a routine line in a record of any form.
func (e *Enricher) writeRoutine(out []byte, source *event.Member) []byte {
	out, growing := e.appendOriginal(out, &finding{entry: e.routine.entry, source: source, time: e.routine.time})
	out, added := e.writer.appendRoutine(out, &e.routine, &e.precedent)
	growing.Finish(out, added)
	return out
}

// examineRoutine fills e.routine and moves the stream on. If text is not routine,
// it ends the precedent instead. source is nil for a line that the precedent covers.
func (e *Enricher) examineRoutine(source *event.Member, text []byte) bool {
	s := e.precedent.stream
	e.precedent.stream = nil
	header := startOf(text)
	if header == nil || header.minute() != e.precedent.minuteText {
		return false
	}
	fileEnd, line, bodyAt := header.source()
	if bodyAt == 0 || bodyAt > len(text) {
		return false
	}
	entry := e.parser.ParseBody(text[bodyAt:])
	entry.Severity, entry.File = routineSeverities[header[0]], header[sourceAt:fileEnd]
	isWhole := len(entry.Body) <= e.shortcut.maxBodyBytes && len(entry.Pairs) <= e.options.maxFields && !entry.Partial
	if !isWhole || entry.Severity == 0 || entry.MayContinue() {
		return false
	}
	elapsed, pid, isUsual := header.numbers()
	if !isUsual || source != nil && !e.confirm(s, source, elapsed) {
		return false
	}
	e.precedent.stream = s

	p := e.streams.last // nil, or the precedent's process
	if p == nil || p.pid != int64(pid) {
		s.sawHeader(int64(pid))
		p = e.streams.use(s, s.pid)
	}
	r := &e.routine
	r.header, r.entry, r.process, r.status = header, entry, p, nil
	r.line, r.pid, r.time = line, pid, e.precedent.minute+int64(elapsed)
	if e.options.leader != leaderOff {
		r.status = e.observe(p, entry, r.time)
	}
	e.stats.enriched(entry)
	injectFault(entry)
	return true
}
