package enrich

import (
	"github.com/fluentbitklog/fluent-bit-klog/parser"
	"github.com/fluentbitklog/fluent-bit-klog/plugin/event"
)

// coveredSeconds is well inside the margins of hasRightYear.
const coveredSeconds = 3600

// precedent is what the last record has settled for the routine lines that
// follow it in a chunk: their stream, and all of their time but the seconds.
type precedent struct {
	stream *stream // nil if the last record has set none

	minuteText minuteText
	clock      parser.Clock // a time in that minute
	minute     int64        // when it starts

	// coversLines is set if a plain line needs no confirming, as long as it was
	// read at most coveredSeconds after readAt.
	coversLines bool
	readAt      int64 // in Unix seconds

	fields    event.Block // klog_format, klog_time, and the key of klog_pid
	secondsAt uint8       // where klog_time's seconds are in fields
}

// setPrecedent follows a text entry that leaves nothing open in its stream.
func (e *Enricher) setPrecedent(s *stream, found *finding, text []byte) {
	header, stamp := startOf(text), &e.writer.stamp
	if header == nil || !e.shortcut.allowed {
		return
	}
	// The seconds differ from the header's in a zone that is not whole minutes from UTC.
	if elapsed, _, isUsual := header.numbers(); !isUsual || !stamp.set(found.time) || stamp.elapsed != elapsed {
		return
	}
	p, readAt := &e.precedent, e.events.UnixMicro()
	p.stream, p.minuteText, p.clock, p.minute = s, header.minute(), found.entry.Clock, stamp.minute
	p.coversLines = e.shortcut.copiesLines && e.isPlainLine() && hasRightYear(found.time+s.zoneOffset.Microseconds(), readAt)
	p.readAt = readAt / microsPerSecond
	p.secondsAt = e.writer.encodeMinute(&p.fields)
}

// confirm reports whether the current record has the precedent's stream and
// minute after all, and no key that is in the way.
func (e *Enricher) confirm(s *stream, source *event.Member, elapsed uint32) bool {
	e.record.keys = keys{}
	if e.record.inspect(&e.events, e.vocabulary); e.record.taken != 0 || e.mayBeMerged(source) && e.hasKeysOfJSONKlog() {
		return false
	}
	clock := e.precedent.clock
	clock.Second, clock.Microsecond = uint8(elapsed/microsPerSecond), int32(elapsed%microsPerSecond)
	return e.findStream() == s && *s.openSlot(e.record.stdout) == nil && e.headerTime(s, &clock) == e.precedent.minute+int64(elapsed)
}
