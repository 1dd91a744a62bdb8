package parser

import (
	"bytes"
	"strconv"
	"time"
)

// epochTime reads a JSON number as a time since 1970, rounded to microseconds.
// Kubernetes writes milliseconds and other zap set-ups write seconds or
// nanoseconds; the count of digits tells which. It returns the zero time for a
// number that is no date.
func epochTime(number []byte) time.Time {
	point := skipDigits(number, 0)
	fraction, _ := bytes.CutPrefix(number[point:], []byte("."))
	if point == 0 {
		return time.Time{}
	}
	if skipDigits(fraction, 0) < len(fraction) {
		return epochTimeWithExponent(number)
	}

	// The digits are taken as written: a float64 is too coarse for the last one.
	var wanted int
	switch {
	case point <= 11:
		wanted = point + 6
	case point <= 14:
		wanted = point + 3
	case point <= 17:
		wanted = point
	case point <= 20:
		wanted = point - 3
	default:
		return time.Time{}
	}
	digit := func(i int) int64 {
		if i < point {
			return int64(number[i] - '0')
		}
		if i-point < len(fraction) {
			return int64(fraction[i-point] - '0')
		}
		return 0
	}
	var micros int64
	for i := range wanted {
		micros = micros*10 + digit(i)
	}
	if digit(wanted) >= 5 {
		micros++
	}
	return time.UnixMicro(micros).UTC()
}

func epochTimeWithExponent(number []byte) time.Time {
	value, err := strconv.ParseFloat(string(number), 64)
	if err != nil || value >= 1e20 {
		return time.Time{}
	}
	var buffer [32]byte
	return epochTime(strconv.AppendFloat(buffer[:0], value, 'f', -1, 64))
}
