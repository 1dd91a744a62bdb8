package parser

import (
	"strconv"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/internal/scan"
)

// readEpoch reads the JSON number that starts text as a time since 1970, rounded
// to microseconds, and returns its length, or -1. Kubernetes writes milliseconds
// and other zap set-ups write seconds or nanoseconds; the count of digits tells
// which. A number that is no date gives the zero time.
func readEpoch(text []byte) (t time.Time, end int) {
	// The digits are taken as written: a float64 is too coarse for the last one.
	var micros uint64
	for ; end < len(text) && scan.IsDigit(text[end]); end++ {
		micros = micros*10 + uint64(text[end]-'0')
	}
	digits, decimals := end, 0
	switch {
	case digits == 0 || digits > 19:
		return time.Time{}, scan.NumberEnd(text, 0)
	case digits <= 11:
		decimals = 6
	case digits <= 14:
		decimals = 3
	case digits > 17:
		micros, decimals = (micros+500)/1000, -1
	}

	if end < len(text) && text[end] == '.' {
		for end++; end < len(text) && scan.IsDigit(text[end]); end++ {
			if decimals > 0 {
				micros = micros*10 + uint64(text[end]-'0')
			} else if decimals == 0 && text[end] >= '5' {
				micros++
			}
			decimals--
		}
	}
	for ; decimals > 0; decimals-- {
		micros *= 10
	}
	if end < len(text) && text[end]|0x20 == 'e' {
		end = scan.NumberEnd(text, 0)
		return epochWithExponent(text[:end]), end
	}
	return time.UnixMicro(int64(micros)).UTC(), end
}

func epochWithExponent(number []byte) time.Time {
	value, err := strconv.ParseFloat(string(number), 64)
	if err != nil {
		return time.Time{}
	}
	var buffer [32]byte
	t, _ := readEpoch(strconv.AppendFloat(buffer[:0], value, 'f', -1, 64))
	return t
}
