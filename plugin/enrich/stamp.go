package enrich

import (
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/plugin/event"
)

// Times in this package are Unix microseconds.
const (
	microsPerSecond = 1_000_000
	microsPerMinute = 60 * microsPerSecond
	microsPerDay    = 24 * 60 * microsPerMinute

	// noTime is the time of a line that has none.
	noTime = event.KeepTime
)

// timeLayout is klog_time's: RFC 3339 in UTC, with six decimals.
const timeLayout = "2006-01-02T15:04:05.000000Z"

// stamp formats klog_time. Most lines differ from the last in their seconds only.
type stamp struct {
	minute  int64         // when the minute in text starts
	text    event.Snippet // a time in that minute
	elapsed uint32        // since minute
	known   bool
}

// set reports false if there is no time that can be written.
func (s *stamp) set(at int64) bool {
	if (!s.known || uint64(at-s.minute) >= microsPerMinute) && !s.setMinute(at) {
		return false
	}
	s.elapsed = uint32(at - s.minute)
	return true
}

func (s *stamp) setMinute(at int64) bool {
	minute := time.UnixMicro(at).UTC().Truncate(time.Minute)
	if at == noTime || minute.Year() > 9999 {
		return false
	}
	var buffer [2 * len(timeLayout)]byte
	text := minute.AppendFormat(buffer[:0], time.RFC3339) // the one layout that is quick
	s.text.Set(append(text[:len(text)-len("Z")], ".000000Z"...))
	s.minute, s.known = minute.UnixMicro(), true
	return true
}

// appendTo appends the time last set, as a msgpack string.
func (s *stamp) appendTo(out []byte) []byte {
	out = s.text.AppendTo(out)
	seconds := (*[len("05.000000Z")]byte)(out[len(out)-len("05.000000Z"):])
	high, low := s.elapsed/10000, s.elapsed%10000
	*(*[2]byte)(seconds[0:]) = digitPairs[uint8(high/100)]
	*(*[2]byte)(seconds[3:]) = digitPairs[uint8(high%100)]
	*(*[2]byte)(seconds[5:]) = digitPairs[uint8(low/100)]
	*(*[2]byte)(seconds[7:]) = digitPairs[uint8(low%100)]
	return out
}

// digitPairs is long enough for a byte to index it unchecked.
var digitPairs = func() (pairs [256][2]byte) {
	for n := range 100 {
		pairs[n] = [2]byte{byte('0' + n/10), byte('0' + n%10)}
	}
	return pairs
}()
