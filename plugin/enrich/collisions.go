package enrich

import "github.com/fluentbitklog/fluent-bit-klog/plugin/event"

// resolveCollisions rewrites the fields from out[start] on, for the rare record
// that has one of their keys, and returns those that are left. The record's own
// key stays. Ours falls back to klog_<name>, or goes if it adds nothing or that
// name is taken too. removed is a member that is not in the output.
func (e *Enricher) resolveCollisions(out []byte, start int, written fieldSet, removed *event.Member) ([]byte, fieldSet) {
	e.scratch = append(e.scratch[:0], out[start:]...)
	out, rest := out[:start], e.scratch
	for f := range fieldCount { // the order in which they are written
		if !written.has(f) {
			continue
		}
		var value event.Value
		_, rest = event.Cut(rest)
		value, rest = event.Cut(rest)

		name := e.names.usual[f]
		if theirs := e.keptValue(name, removed); theirs != nil {
			if name = e.names.fallback[f]; theirs.Equal(value) || e.keptValue(name, removed) != nil {
				written &^= 1 << f
				continue
			}
		}
		out = append(event.AppendString(out, name), value...)
	}
	return out, written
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
