package enrich

import (
	"github.com/fluentbitklog/fluent-bit-klog/parser"
	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
	"github.com/fluentbitklog/fluent-bit-klog/plugin/event"
)

// writer appends fields under their usual names.
type writer struct {
	wanted       fieldSet // all but the omitted
	keys         [fieldCount]event.Snippet
	stamp        stamp
	routineCount int // of routineFields, those wanted

	// Whole fields, key and value, for each value that they can have.
	severities [parser.Fatal + 1]event.Snippet
	formats    [parser.Continuation + 1]event.Snippet
	states     [election.Stopped + 1]event.Snippet

	standings map[standingKey]*standing
}

func newWriter(n *names, omitted fieldSet) *writer {
	w := &writer{wanted: ^omitted, routineCount: (routineFields &^ omitted).count(), standings: make(map[standingKey]*standing)}
	for f, name := range n.usual {
		w.keys[f] = event.NewSnippet(name)
	}
	for i := range w.severities {
		w.severities[i] = event.NewSnippet(n.usual[fieldSeverity], parser.Severity(i).String())
	}
	for i := range w.formats {
		w.formats[i] = event.NewSnippet(n.usual[fieldFormat], parser.Format(i).String())
	}
	for i := range w.states {
		w.states[i] = event.NewSnippet(n.usual[fieldState], election.State(i).String())
	}
	return w
}

// selection is the fields written so far, out of those wanted.
type selection struct{ wanted, written fieldSet }

// takes reports whether f is to be written, and if so counts it as written.
func (s *selection) takes(f field, hasValue bool) bool {
	if !s.wanted.has(f) || !hasValue {
		return false
	}
	s.written |= 1 << f
	return true
}

// appendEntry appends a klog entry's fields, and returns which it wrote.
func (w *writer) appendEntry(out []byte, entry *parser.Entry, at int64) ([]byte, fieldSet) {
	s := selection{wanted: w.wanted, written: 1 << fieldFormat}
	if s.takes(fieldSeverity, entry.Severity != 0) {
		out = w.severities[entry.Severity].AppendTo(out)
	}
	if s.takes(fieldMessage, entry.Message != nil) {
		out = event.AppendString(w.keys[fieldMessage].AppendTo(out), entry.Message)
	}
	if s.takes(fieldSourceFile, entry.File != nil) {
		out = event.AppendString(w.keys[fieldSourceFile].AppendTo(out), entry.File)
	}
	if s.takes(fieldSourceLine, entry.File != nil) {
		out = event.AppendInt(w.keys[fieldSourceLine].AppendTo(out), entry.Line)
	}
	if s.takes(fieldSourceDir, entry.Dir != nil) {
		out = event.AppendString(w.keys[fieldSourceDir].AppendTo(out), entry.Dir)
	}
	out = w.formats[entry.Format].AppendTo(out)
	if s.takes(fieldTime, w.stamp.set(at)) {
		out = w.stamp.appendTo(w.keys[fieldTime].AppendTo(out))
	}
	if s.takes(fieldPID, entry.HasPID) {
		out = event.AppendInt(w.keys[fieldPID].AppendTo(out), entry.PID)
	}
	if s.takes(fieldVerbosity, entry.HasVerbosity) {
		out = event.AppendInt(w.keys[fieldVerbosity].AppendTo(out), entry.Verbosity)
	}
	if hasPairs(entry) {
		out, s.written = w.appendPairs(out, entry, s)
	}
	if s.takes(fieldPartial, entry.Partial) {
		out = event.AppendTrue(w.keys[fieldPartial].AppendTo(out))
	}
	return out, s.written
}

func hasPairs(entry *parser.Entry) bool {
	return len(entry.Pairs) > 0 || entry.Err != nil || entry.Logger != nil
}

// appendPairs appends pairFields.
func (w *writer) appendPairs(out []byte, entry *parser.Entry, s selection) ([]byte, fieldSet) {
	if s.takes(fieldLogger, entry.Logger != nil) {
		out = event.AppendString(w.keys[fieldLogger].AppendTo(out), entry.Logger)
	}
	if s.takes(fieldError, entry.Err != nil) {
		out = event.AppendString(w.keys[fieldError].AppendTo(out), entry.Err)
	}
	if s.takes(fieldPairs, len(entry.Pairs) > 0) {
		out = event.AppendMapHeader(w.keys[fieldPairs].AppendTo(out), len(entry.Pairs))
		for i := range entry.Pairs {
			out = event.AppendString(event.AppendString(out, entry.Pairs[i].Key), entry.Pairs[i].Value)
		}
	}
	return out, s.written
}

// appendStatus appends the leader fields, and returns which it wrote.
func (w *writer) appendStatus(out []byte, status *election.Status) ([]byte, fieldSet) {
	s := selection{wanted: w.wanted}
	hasState := status.State != election.Unknown
	if s.takes(fieldState, hasState) {
		out = w.states[status.State].AppendTo(out)
	}
	if s.takes(fieldLease, status.Lease != "" && (hasState || status.Event != "")) {
		out = event.AppendString(w.keys[fieldLease].AppendTo(out), status.Lease)
	}
	if s.takes(fieldLeasesHeld, hasState && status.Leases > 1) {
		out = event.AppendInt(w.keys[fieldLeasesHeld].AppendTo(out), int64(status.Held))
	}
	if status.Event == "" && !status.Changed {
		return out, s.written
	}
	return w.appendEvent(out, status, s)
}

// appendEvent appends the fields that only election records have.
func (w *writer) appendEvent(out []byte, status *election.Status, s selection) ([]byte, fieldSet) {
	text := func(f field, value string) {
		if s.takes(f, value != "") {
			out = event.AppendString(w.keys[f].AppendTo(out), value)
		}
	}
	seconds := func(f field, value election.Elapsed) {
		if s.takes(f, value.Known) { // one division gives the float that prints as six decimals
			out = event.AppendFloat(w.keys[f].AppendTo(out), float64(value.Duration.Microseconds())/1e6)
		}
	}

	text(fieldEvent, string(status.Event))
	if status.Changed {
		text(fieldChangedFrom, status.From.String())
	}
	text(fieldIdentity, status.Identity)
	text(fieldHolder, status.Holder)
	text(fieldCause, string(status.Cause))
	seconds(fieldWait, status.Wait)
	seconds(fieldTenure, status.Tenure)
	seconds(fieldFailing, status.Failing)
	if s.takes(fieldInferred, status.Inferred) {
		out = event.AppendTrue(w.keys[fieldInferred].AppendTo(out))
	}
	return out, s.written
}
