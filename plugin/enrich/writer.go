package enrich

import (
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/parser"
	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
	"github.com/fluentbitklog/fluent-bit-klog/plugin/event"
)

// timeLayout is RFC 3339 in UTC, with six decimals.
const timeLayout = "2006-01-02T15:04:05.000000Z"

// writer appends fields to the output under their usual names. It leaves out
// those that are omitted or have no value.
type writer struct {
	names   *names
	out     []byte
	written []field // for the record at hand
	scratch []byte  // for resolveCollisions

	// stamp is the last time formatted. Most lines change only its seconds.
	stamp       [len(timeLayout)]byte
	stampMinute int64 // the Unix time at which its minute starts
}

func (w *writer) release() { w.out, w.scratch = nil, keepIfSmall(w.scratch) }

// key starts a field, and reports false if it is omitted.
func (w *writer) key(f field) bool {
	encoded := w.names.encoded[f]
	if encoded == nil {
		return false
	}
	w.out, w.written = append(w.out, encoded...), append(w.written, f)
	return true
}

// text writes value, even an empty one, unless it is nil.
func (w *writer) text(f field, value []byte) {
	if value != nil && w.key(f) {
		w.out = event.AppendString(w.out, value)
	}
}

// name writes value unless it is empty.
func (w *writer) name(f field, value string) {
	if value != "" && w.key(f) {
		w.out = event.AppendString(w.out, value)
	}
}

func (w *writer) integer(f field, value int64) {
	if w.key(f) {
		w.out = event.AppendInt(w.out, value)
	}
}

func (w *writer) flag(f field, value bool) {
	if value && w.key(f) {
		w.out = event.AppendTrue(w.out)
	}
}

func (w *writer) seconds(f field, value election.Elapsed) {
	if value.Known && w.key(f) {
		// One division gives the float that prints as the six decimals.
		w.out = event.AppendFloat(w.out, float64(value.Duration.Microseconds())/1e6)
	}
}

func (w *writer) pairs(f field, pairs []parser.Pair) {
	if len(pairs) == 0 || !w.key(f) {
		return
	}
	out := event.AppendMapHeader(w.out, len(pairs))
	for i := range pairs {
		out = event.AppendString(event.AppendString(out, pairs[i].Key), pairs[i].Value)
	}
	w.out = out
}

func (w *writer) time(f field, t time.Time) {
	if t.IsZero() {
		return
	}
	second := t.Unix() - w.stampMinute
	if second < 0 || second >= 60 || w.stamp[0] == 0 {
		if t = t.UTC(); t.Year() > 9999 {
			return
		}
		var formatted [2 * len(timeLayout)]byte // AppendFormat needs room to spare
		copy(w.stamp[:], t.AppendFormat(formatted[:0], timeLayout))
		second = int64(t.Second())
		w.stampMinute = t.Unix() - second
	}
	micro := uint32(t.Nanosecond()) / 1000
	putTwoDigits(w.stamp[17:], uint32(second))
	putTwoDigits(w.stamp[20:], micro/10000)
	putTwoDigits(w.stamp[22:], micro/100%100)
	putTwoDigits(w.stamp[24:], micro%100)
	w.text(f, w.stamp[:])
}

func putTwoDigits(dst []byte, n uint32) {
	dst[0], dst[1] = byte('0'+n/10), byte('0'+n%10)
}
