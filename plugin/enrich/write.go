package enrich

import (
	"unicode/utf8"

	"github.com/fluentbitklog/fluent-bit-klog/parser"
	"github.com/fluentbitklog/fluent-bit-klog/plugin/event"
)

// write appends the current event to out, with what was found.
func (e *Enricher) write(out []byte, found *finding) []byte {
	out, growing := e.appendOriginal(out, found)
	fieldsStart := len(out)
	var ofEntry, ofStatus fieldSet
	if found.entry != nil {
		out, ofEntry = e.writer.appendEntry(out, found.entry, found.time)
		e.stats.enriched(found.entry)
	}
	if found.status != nil {
		out, ofStatus = e.writer.appendStatus(out, found.status)
	}
	written := ofEntry | ofStatus
	if e.record.taken&written != 0 {
		out, written = e.resolveCollisions(out, fieldsStart, written, found.removed)
	}
	growing.Finish(out, written.count())
	return out
}

// appendOriginal appends the current event, with the changes that the options ask for.
func (e *Enricher) appendOriginal(out []byte, found *finding) ([]byte, event.Growing) {
	var newTime int64 = event.KeepTime
	if found.entry != nil {
		if found.removed = e.prepare(found); e.options.useKlogTime {
			newTime = found.time
		}
	}
	return e.events.AppendCopy(out, found.removed, newTime)
}

// prepare fits a klog entry to the options, and returns the member that the
// record no longer needs, if any.
func (e *Enricher) prepare(found *finding) *event.Member {
	entry := found.entry
	var unneeded *event.Member
	if found.source == nil {
		unneeded = e.leavePairsInPlace(entry)
	} else if !e.options.keepOriginal {
		unneeded = found.source
	}

	if entry.Format == parser.Continuation || !e.options.parseFields {
		entry.Message = entry.Body
	}
	if e.options.parseFields {
		e.applyLimits(entry, found.source != nil && entry.Format != parser.Continuation)
	} else {
		entry.Partial = entry.Body == nil
	}
	if e.record.taken&e.record.fallbackTaken&bodyFields&^e.options.omitted != 0 {
		entry.Partial = true // both of a field's names are taken
	}

	if entry.Partial && found.source != nil {
		return nil
	}
	return unneeded
}

func (e *Enricher) applyLimits(entry *parser.Entry, isWholeLine bool) {
	if len(entry.Pairs) > e.options.maxFields {
		entry.Pairs, entry.Partial = entry.Pairs[:e.options.maxFields], true
	}
	if isWholeLine && len(entry.Body) <= e.options.maxValueBytes {
		return // no value is longer than the text that it came from
	}
	cut := func(value *[]byte) {
		if end := e.options.maxValueBytes; len(*value) > end {
			for !utf8.RuneStart((*value)[end]) {
				end--
			}
			*value, entry.Partial = (*value)[:end], true
		}
	}
	cut(&entry.Err)
	cut(&entry.Logger)
	for i := range entry.Pairs {
		cut(&entry.Pairs[i].Value)
	}
}
