package enrich

import (
	"unicode/utf8"

	"github.com/fluentbitklog/fluent-bit-klog/parser"
	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
	"github.com/fluentbitklog/fluent-bit-klog/plugin/event"
)

// write appends the current event to the output, with what was found.
func (e *Enricher) write(found *finding) {
	var how event.Copy
	if found.entry != nil {
		how.Without = e.prepare(found)
		if e.options.useKlogTime {
			how.Time = found.time
		}
	}

	w := &e.writer
	var growing event.Growing
	w.out, growing = e.events.AppendCopy(w.out, how)
	fieldsStart := len(w.out)
	w.written = w.written[:0]
	if found.entry != nil {
		w.entryFields(found)
		e.stats.enriched(found.entry)
	}
	if found.status != nil {
		w.leaderFields(found.status)
	}
	added := len(w.written)
	if e.record.taken != 0 {
		added = e.resolveCollisions(fieldsStart, how.Without)
	}
	growing.Finish(w.out, added)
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
		e.applyLimits(entry)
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

func (e *Enricher) applyLimits(entry *parser.Entry) {
	if len(entry.Pairs) > e.options.maxFields {
		entry.Pairs, entry.Partial = entry.Pairs[:e.options.maxFields], true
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

func (w *writer) entryFields(found *finding) {
	entry := found.entry
	w.name(fieldSeverity, entry.Severity.String())
	w.text(fieldMessage, entry.Message)
	if entry.File != nil {
		w.text(fieldSourceFile, entry.File)
		w.integer(fieldSourceLine, entry.Line)
		w.text(fieldSourceDir, entry.Dir)
	}
	w.name(fieldFormat, entry.Format.String())
	w.time(fieldTime, found.time)
	if entry.HasPID {
		w.integer(fieldPID, entry.PID)
	}
	if entry.HasVerbosity {
		w.integer(fieldVerbosity, entry.Verbosity)
	}
	w.text(fieldLogger, entry.Logger)
	w.text(fieldError, entry.Err)
	w.pairs(fieldPairs, entry.Pairs)
	w.flag(fieldPartial, entry.Partial)
}

func (w *writer) leaderFields(status *election.Status) {
	hasState := status.State != election.Unknown
	if !hasState && status.Event == "" {
		return
	}
	if hasState {
		w.name(fieldState, status.State.String())
	}
	w.name(fieldLease, status.Lease)
	if hasState && status.Leases > 1 {
		w.integer(fieldLeasesHeld, int64(status.Held))
	}
	if status.Event == "" && !status.Changed {
		return
	}
	w.name(fieldEvent, string(status.Event))
	if status.Changed {
		w.name(fieldChangedFrom, status.From.String())
	}
	w.name(fieldIdentity, status.Identity)
	w.name(fieldHolder, status.Holder)
	w.name(fieldCause, string(status.Cause))
	w.seconds(fieldWait, status.Wait)
	w.seconds(fieldTenure, status.Tenure)
	w.seconds(fieldFailing, status.Failing)
	w.flag(fieldInferred, status.Inferred)
}
