package enrich

import (
	"github.com/fluentbitklog/fluent-bit-klog/parser"
	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
	"github.com/fluentbitklog/fluent-bit-klog/plugin/event"
)

// writer appends fields under their usual names.
type writer struct {
	wanted fieldSet // all but the omitted
	keys   [fieldCount]event.Snippet
	stamp  stamp

	// Whole fields, key and value, for each value that they can have.
	severities [parser.Fatal + 1]event.Snippet
	formats    [parser.Continuation + 1]event.Snippet
	states     [election.Stopped + 1]event.Snippet
}

func newWriter(n *names, omitted fieldSet) *writer {
	w := &writer{wanted: ^omitted}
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

// when returns the set of f if it has a value, and else the empty set.
func (f field) when(hasValue bool) fieldSet {
	if hasValue {
		return 1 << f
	}
	return 0
}

// appendEntry appends a klog entry's fields, and returns which it wrote.
func (w *writer) appendEntry(out []byte, entry *parser.Entry, at int64) ([]byte, fieldSet) {
	set := w.wanted & (1<<fieldFormat |
		fieldSeverity.when(entry.Severity != 0) |
		fieldTime.when(w.stamp.set(at)) |
		fieldPID.when(entry.HasPID) |
		fieldVerbosity.when(entry.HasVerbosity) |
		fieldSourceDir.when(entry.Dir != nil) |
		fieldSourceFile.when(entry.File != nil) |
		fieldSourceLine.when(entry.File != nil) |
		fieldMessage.when(entry.Message != nil) |
		fieldLogger.when(entry.Logger != nil) |
		fieldError.when(entry.Err != nil) |
		fieldPairs.when(len(entry.Pairs) > 0) |
		fieldPartial.when(entry.Partial))

	if set.has(fieldSeverity) {
		out = w.severities[entry.Severity].AppendTo(out)
	}
	if set.has(fieldMessage) {
		out = event.AppendString(w.keys[fieldMessage].AppendTo(out), entry.Message)
	}
	if set.has(fieldSourceFile) {
		out = event.AppendString(w.keys[fieldSourceFile].AppendTo(out), entry.File)
	}
	if set.has(fieldSourceLine) {
		out = event.AppendInt(w.keys[fieldSourceLine].AppendTo(out), entry.Line)
	}
	if set.has(fieldSourceDir) {
		out = event.AppendString(w.keys[fieldSourceDir].AppendTo(out), entry.Dir)
	}
	out = w.formats[entry.Format].AppendTo(out)
	if set.has(fieldTime) {
		out = w.stamp.appendTo(w.keys[fieldTime].AppendTo(out))
	}
	if set.has(fieldPID) {
		out = event.AppendInt(w.keys[fieldPID].AppendTo(out), entry.PID)
	}
	if set.has(fieldVerbosity) {
		out = event.AppendInt(w.keys[fieldVerbosity].AppendTo(out), entry.Verbosity)
	}
	if set.has(fieldLogger) {
		out = event.AppendString(w.keys[fieldLogger].AppendTo(out), entry.Logger)
	}
	if set.has(fieldError) {
		out = event.AppendString(w.keys[fieldError].AppendTo(out), entry.Err)
	}
	if set.has(fieldPairs) {
		out = event.AppendMapHeader(w.keys[fieldPairs].AppendTo(out), len(entry.Pairs))
		for i := range entry.Pairs {
			out = event.AppendString(event.AppendString(out, entry.Pairs[i].Key), entry.Pairs[i].Value)
		}
	}
	if set.has(fieldPartial) {
		out = event.AppendTrue(w.keys[fieldPartial].AppendTo(out))
	}
	return out, set
}

// appendStatus appends the leader fields, and returns which it wrote.
func (w *writer) appendStatus(out []byte, status *election.Status) ([]byte, fieldSet) {
	hasState := status.State != election.Unknown
	set := w.wanted & (fieldState.when(hasState) |
		fieldLease.when(status.Lease != "" && (hasState || status.Event != "")) |
		fieldLeasesHeld.when(hasState && status.Leases > 1))

	if set.has(fieldState) {
		out = w.states[status.State].AppendTo(out)
	}
	if set.has(fieldLease) {
		out = event.AppendString(w.keys[fieldLease].AppendTo(out), status.Lease)
	}
	if set.has(fieldLeasesHeld) {
		out = event.AppendInt(w.keys[fieldLeasesHeld].AppendTo(out), int64(status.Held))
	}
	if status.Event == "" && !status.Changed {
		return out, set
	}
	out, more := w.appendEvent(out, status)
	return out, set | more
}

// appendEvent appends the fields that only election records have.
func (w *writer) appendEvent(out []byte, status *election.Status) ([]byte, fieldSet) {
	var set fieldSet
	begin := func(f field, hasValue bool) bool {
		if hasValue && w.wanted.has(f) {
			out, set = w.keys[f].AppendTo(out), set|1<<f
		}
		return set.has(f)
	}
	text := func(f field, value string) {
		if begin(f, value != "") {
			out = event.AppendString(out, value)
		}
	}
	seconds := func(f field, value election.Elapsed) {
		if begin(f, value.Known) { // one division gives the float that prints as six decimals
			out = event.AppendFloat(out, float64(value.Duration.Microseconds())/1e6)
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
	if begin(fieldInferred, status.Inferred) {
		out = event.AppendTrue(out)
	}
	return out, set
}
