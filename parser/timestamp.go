package parser

import (
	"bytes"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/internal/scan"
)

const dateTimeBytes = len("2006-01-02 15:04:05")

// setTimestamp reads a date and a time of day, such as those of RFC 3339, ISO
// 8601 and Go's log package. One with a zone sets Time, and one without sets
// Clock. Both are rounded to microseconds. Any other text changes nothing.
func (e *Entry) setTimestamp(text []byte) bool {
	var clock Clock
	if len(text) < dateTimeBytes || !clock.readDateTime(text) {
		return false
	}
	zone := clock.readFraction(text[dateTimeBytes:])
	if len(zone) == 0 {
		e.Clock, e.Time = clock, time.Time{}
		return true
	}
	offset, ok := zoneOffset(zone)
	if ok {
		e.Clock, e.Time = Clock{}, time.Unix(clock.secondsIn(int(clock.Year))-offset, int64(clock.Microsecond)*1000).UTC()
	}
	return ok
}

// earliestEpoch tells a time from a count or a duration: it is in 2001.
const earliestEpoch = 1e9

// setTimestampOrEpoch is setTimestamp that also takes a number, from earliest on.
func (e *Entry) setTimestampOrEpoch(text []byte, earliest int64) bool {
	if e.setTimestamp(text) {
		return true
	}
	t, end := readEpoch(text)
	if end != len(text) || t.Unix() < earliest {
		return false
	}
	e.Clock, e.Time = Clock{}, t
	return true
}

// readDateTime reads "2006-01-02T15:04:05", also with slashes or a space.
func (c *Clock) readDateTime(text []byte) bool {
	const dashed, slashed, limits = 0x2d30302d30303030, 0x2f30302f30303030, 0x0009090009090909 // "0000-00-"
	date, isDate := scan.DigitsAs(text, dashed, limits)
	if !isDate {
		date, isDate = scan.DigitsAs(text, slashed, limits)
	}
	clock, isTime := scan.DigitsAs(text[11:], timeShape, timeLimits)
	if !isDate || !isTime || !scan.IsDigit(text[8]) || !scan.IsDigit(text[9]) || text[10] != 'T' && text[10] != ' ' {
		return false
	}

	// Make each byte the number of two digits that starts there.
	date, clock = date*10+date>>8, clock*10+clock>>8
	c.Year, c.Month, c.Day = int16(uint8(date))*100+int16(uint8(date>>16)), uint8(date>>40), (text[8]-'0')*10+text[9]-'0'
	c.Hour, c.Minute, c.Second = uint8(clock), uint8(clock>>24), uint8(clock>>48)
	return c.Year >= 1970 && c.isValid()
}

// readFraction reads any decimals of the second, and returns what follows.
func (c *Clock) readFraction(text []byte) (rest []byte) {
	if len(text) < 2 || text[0] != '.' && text[0] != ',' || !scan.IsDigit(text[1]) {
		return text
	}
	tenthsOfMicrosecond := [...]int32{1: 1e6, 1e5, 1e4, 1e3, 100, 10, 1}
	end, sum := 1, int32(5) // to round
	for ; end < len(text) && scan.IsDigit(text[end]); end++ {
		if end < len(tenthsOfMicrosecond) {
			sum += int32(text[end]-'0') * tenthsOfMicrosecond[end]
		}
	}
	c.Microsecond = sum / 10
	return text[end:]
}

// zoneOffset reads "Z", "+01:00", "+0100" or "+01", in seconds east of UTC.
// The "+0100 CET" of time.Time's String is read too; an abbreviation alone is ambiguous.
func zoneOffset(zone []byte) (seconds int64, ok bool) {
	if string(zone) == "Z" || string(zone) == " UTC" {
		return 0, true
	}
	zone, _, _ = bytes.Cut(bytes.TrimPrefix(zone, []byte(" ")), []byte(" "))
	if len(zone) < len("+01") || zone[0] != '+' && zone[0] != '-' {
		return 0, false
	}
	hours, ok := scan.ParseDigits(zone[1:3])
	var minutes int64
	if ok && len(zone) > len("+01") {
		digits := bytes.TrimPrefix(zone[3:], []byte(":"))
		minutes, ok = scan.ParseDigits(digits)
		ok = ok && len(digits) == 2
	}
	if seconds = hours*3600 + minutes*60; zone[0] == '-' {
		seconds = -seconds
	}
	return seconds, ok && hours < 24 && minutes < 60
}

// cutStamp cuts "2006/01/02 15:04:05[.000000] " off line, also with dashes. It
// only glances at the stamp, which setTimestamp checks. rest is nil if there is none.
func cutStamp(line []byte) (stamp, rest []byte) {
	end := dateTimeBytes
	if len(line) <= end || line[10] != ' ' || line[13] != ':' {
		return nil, nil
	}
	if line[end] == '.' {
		end = scan.SkipDigits(line, end+1)
	}
	if end == len(line) || line[end] != ' ' {
		return nil, nil
	}
	return line[:end], line[end+1:]
}
