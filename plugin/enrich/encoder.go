package enrich

import (
	"github.com/fluentbitklog/fluent-bit-klog/internal/field"
	"github.com/fluentbitklog/fluent-bit-klog/internal/option"
	"github.com/fluentbitklog/fluent-bit-klog/internal/pipeline"
	"github.com/fluentbitklog/fluent-bit-klog/plugin/event"
)

// encoder writes events with their fields.
type encoder struct {
	useLineTime bool
	names       *field.Names
	keys        [field.Count]event.Snippet
	times       field.TimeEncoder
}

func newEncoder(config *option.Config) *encoder {
	e := &encoder{useLineTime: config.UseKlogTime, names: config.FieldNames()}
	for id := range field.Count {
		e.keys[id] = event.NewSnippet(e.names.Key(id))
	}
	return e
}

// appendEvent appends the reader's current event to out, as the result changes it.
func (e *encoder) appendEvent(out []byte, r *reader, result *pipeline.Result) []byte {
	var dropped *event.Member
	if result.DropText {
		dropped = r.text
	} else if result.DropMessage {
		dropped = r.member("message")
	}
	var newTime int64 = event.KeepTime
	if e.useLineTime && result.Time != pipeline.NoTime {
		newTime = result.Time
	}
	out, growing := r.events.AppendCopy(out, dropped, newTime)

	values := &result.Fields
	added := values.Has.Len()
	for id := range values.Has.All {
		if !r.origin.Taken.Has(id) {
			out = e.appendValue(e.keys[id].AppendTo(out), values, id)
			continue
		}
		before := len(out)
		if out = e.appendColliding(out, values, id, &r.events, dropped); len(out) == before {
			added--
		}
	}
	growing.Finish(out, added)
	return out
}

func (e *encoder) appendValue(out []byte, values *field.Values, id field.ID) []byte {
	switch field.Table[id].Kind {
	case field.KindText:
		return event.AppendString(out, values.Text(id))
	case field.KindInt:
		return event.AppendInt(out, values.Int(id))
	case field.KindTime:
		return event.AppendString(out, e.times.Text(values.Int(id))[:])
	case field.KindSeconds:
		return event.AppendFloat(out, values.Seconds(id))
	case field.KindFlag:
		return event.AppendTrue(out)
	case field.KindPairs:
		out = event.AppendMapHeader(out, len(values.Pairs))
		for i := range values.Pairs {
			out = event.AppendString(event.AppendString(out, values.Pairs[i].Key), values.Pairs[i].Value)
		}
	}
	return out
}

// appendColliding appends a field whose key the record has. The record's own key
// stays. Ours falls back to klog_<name>, or goes if it adds nothing or that name
// is taken too. dropped is a member that is not in the output.
func (e *encoder) appendColliding(out []byte, values *field.Values, id field.ID, events *event.Reader, dropped *event.Member) []byte {
	theirs := keptValue(events, e.names.Key(id), dropped)
	if theirs == nil {
		return e.appendValue(e.keys[id].AppendTo(out), values, id)
	}
	before, fallback := len(out), field.FallbackKey(id)
	out = event.AppendString(out, fallback)
	valueAt := len(out)
	if out = e.appendValue(out, values, id); theirs.Equal(out[valueAt:]) || keptValue(events, fallback, dropped) != nil {
		return out[:before]
	}
	return out
}

// keptValue returns the output record's own value for key, or nil.
func keptValue(events *event.Reader, key string, dropped *event.Member) (value event.Value) {
	for i := range events.Members {
		if member := &events.Members[i]; member != dropped && string(events.Key(member)) == key {
			value = events.Value(member)
		}
	}
	return value
}
