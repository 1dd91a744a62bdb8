package enrich

import (
	"slices"

	"github.com/fluentbitklog/fluent-bit-klog/parser"
	"github.com/fluentbitklog/fluent-bit-klog/plugin/event"
)

// routineFields are those that every routine line gets.
const routineFields fieldSet = 1<<fieldSeverity | 1<<fieldMessage | 1<<fieldSourceFile | 1<<fieldSourceLine | 1<<fieldFormat | 1<<fieldTime | 1<<fieldPID

// secondsText is the same in a header and in klog_time.
type secondsText [len("05.000000")]byte

// canWriteRoutine is false if a long prefix makes the keys too long for a Room.
func (w *writer) canWriteRoutine() bool { return w.severities[parser.Warning].Short() }

// encodeMinute sets a precedent's fields for the minute of w.stamp, and returns
// where the seconds are.
func (w *writer) encodeMinute(fields *event.Block) (secondsAt uint8) {
	var buffer [event.RoomBytes]byte
	out := w.formats[parser.Text].AppendTo(buffer[:0])
	if w.wanted.has(fieldTime) {
		out = w.stamp.appendTo(w.keys[fieldTime].AppendTo(out))
		secondsAt = uint8(len(out) - len(secondsText{}) - len("Z"))
	}
	if w.wanted.has(fieldPID) {
		out = w.keys[fieldPID].AppendTo(out)
	}
	fields.Set(out, 0)
	return secondsAt
}

// appendRoutine is appendEntry and appendStatus for a routine line. It returns
// how many fields it wrote.
func (w *writer) appendRoutine(out []byte, r *routine, before *precedent) ([]byte, int) {
	entry := r.entry
	out = slices.Grow(out, len(entry.Message)+256+event.RoomBytes)
	room, n := event.RoomAfter(out), uint8(0)
	if w.wanted.has(fieldSeverity) {
		n = room.Snippet(n, &w.severities[entry.Severity])
	}
	if w.wanted.has(fieldMessage) {
		n = room.StringHeader(room.Snippet(n, &w.keys[fieldMessage]), len(entry.Message))
		out = append(out[:len(out)+int(n)], entry.Message...)
		room, n = event.RoomAfter(out), 0
	}
	if w.wanted.has(fieldSourceFile) {
		n = room.ShortString(room.Snippet(n, &w.keys[fieldSourceFile]), (*[fileRoom]byte)(r.header[sourceAt:]), len(entry.File))
	}
	if w.wanted.has(fieldSourceLine) {
		n = room.Uint(room.Snippet(n, &w.keys[fieldSourceLine]), r.line)
	}
	seconds := (*secondsText)(room[n+before.secondsAt:])
	if n = room.Block(n, &before.fields); w.wanted.has(fieldTime) {
		*seconds = secondsText(r.header[secondsAt:])
	}
	if w.wanted.has(fieldPID) {
		n = room.Uint(n, r.pid)
	}
	out = out[:len(out)+int(n)]

	added := w.routineCount
	if hasPairs(entry) {
		var written fieldSet
		out, written = w.appendPairs(out, entry, selection{wanted: w.wanted})
		out, added = slices.Grow(out, event.RoomBytes), added+written.count()
	}
	if r.status == nil {
		return out, added
	}
	if s := r.process.standing; r.status == &s.Status && s.isEncoded {
		return out[:len(out)+int(event.RoomAfter(out).Block(0, &s.fields))], added + int(s.fields.Members)
	}
	out, written := w.appendStatus(out, r.status)
	return out, added + written.count()
}
