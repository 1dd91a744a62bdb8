package field

import "time"

const (
	// TimeLayout is that of a KindTime field: RFC 3339 in UTC, with six decimals.
	TimeLayout = "2006-01-02T15:04:05.000000Z"

	microsPerMinute = 60_000_000
)

// The times that TimeLayout can show, in Unix microseconds: the years 0 to 9999.
const (
	EarliestTime = -62167219200_000000
	LatestTime   = 253402300799_999999
)

// TimeEncoder spells times in TimeLayout. It is quick because most lines differ
// from the last in their seconds only. The zero value is ready to use.
type TimeEncoder struct {
	minute int64 // when the minute in text starts
	text   [len(TimeLayout)]byte
}

// Put spells a time from EarliestTime to LatestTime.
func (e *TimeEncoder) Put(text *[len(TimeLayout)]byte, unixMicro int64) {
	if e.text[0] == 0 || uint64(unixMicro-e.minute) >= microsPerMinute {
		e.setMinute(unixMicro)
	}
	const secondsAt = len(TimeLayout) - len("05.000000Z")
	elapsed := uint32(unixMicro - e.minute)
	high, low := elapsed/10000, elapsed%10000
	*(*[16]byte)(text[:]) = [16]byte(e.text[:]) // in halves, or else the compiler calls memmove
	*(*[16]byte)(text[len(text)-16:]) = [16]byte(e.text[len(text)-16:])
	*(*[2]byte)(text[secondsAt:]) = digitPairs[uint8(high/100)]
	*(*[2]byte)(text[secondsAt+3:]) = digitPairs[uint8(high%100)]
	*(*[2]byte)(text[secondsAt+5:]) = digitPairs[uint8(low/100)]
	*(*[2]byte)(text[secondsAt+7:]) = digitPairs[uint8(low%100)]
}

func (e *TimeEncoder) setMinute(unixMicro int64) {
	minute := time.UnixMicro(unixMicro).UTC().Truncate(time.Minute)
	text := minute.AppendFormat(e.text[:0], time.RFC3339) // the one layout that is quick
	copy(e.text[len(text)-len("Z"):], ".000000Z")
	e.minute = minute.UnixMicro()
}

// digitPairs is long enough for a byte to index it unchecked.
var digitPairs = func() (pairs [256][2]byte) {
	for n := range 100 {
		pairs[n] = [2]byte{byte('0' + n/10), byte('0' + n%10)}
	}
	return pairs
}()
