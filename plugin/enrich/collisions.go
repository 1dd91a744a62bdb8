package enrich

import (
	"github.com/fluentbitklog/fluent-bit-klog/plugin/event"
)

// resolveCollisions rewrites the fields from out[start] on, for the rare record
// that has one of their keys, and returns how many are left. The record's own
// key stays. Ours falls back to klog_<name>, or goes if it adds nothing or that
// name is taken too. removed is a member that is not in the output.
func (e *Enricher) resolveCollisions(start int, removed *event.Member) (count int) {
	w := &e.writer
	w.scratch = append(w.scratch[:0], w.out[start:]...)
	w.out = w.out[:start]
	rest := w.scratch
	for _, f := range w.written {
		var value event.Value
		value, rest = event.Cut(rest[len(w.names.encoded[f]):])

		name := w.names.usual[f]
		if theirs := e.keptValue(name, removed); theirs != nil {
			if name = w.names.fallback[f]; theirs.Equal(value) || e.keptValue(name, removed) != nil {
				continue
			}
		}
		w.out = append(event.AppendString(w.out, name), value...)
		count++
	}
	return count
}

// keptValue returns the output record's own value for key, or nil.
func (e *Enricher) keptValue(key string, removed *event.Member) (value event.Value) {
	for i := range e.events.Members {
		if member := &e.events.Members[i]; member != removed && string(e.events.Key(member)) == key {
			value = e.events.Value(member)
		}
	}
	return value
}
