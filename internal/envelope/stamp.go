package envelope

import (
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/internal/scan"
)

// Stamp is a date and a time of day, as found at the start of a line.
type Stamp struct {
	// Time is in UTC. Unless Zoned, it is a wall clock.
	Time     time.Time
	Zoned    bool
	Decimals int
	// Length is the number of bytes read, or 0 if there is no stamp.
	Length int
}

// The words "0000-00-" and "00:00:00" for scan.DigitsAs, and the limits of their bytes.
const (
	monthShape, monthLimits = 0x2d30302d30303030, 0x0009090009090909
	clockShape, clockLimits = 0x30303a30303a3030, 0x0909000909000909
)

// ReadStamp reads a time of RFC 3339 from the start of text. It may have a
// space for the "T", an offset with no colon, or no zone. Unlike time.Parse,
// it finds the end by itself and allocates nothing when it fails.
func ReadStamp(text []byte) (s Stamp) {
	const length = len("2006-01-02T15:04:05")
	if len(text) < length || text[10] != 'T' && text[10] != ' ' {
		return s
	}
	date, isDate := scan.DigitsAs(text, monthShape, monthLimits)
	clock, isClock := scan.DigitsAs(text[11:], clockShape, clockLimits)
	year, month, day := 100*pair(date, 0)+pair(date, 2), pair(date, 5), twoDigits(text[8:])
	hour, minute, second := pair(clock, 0), pair(clock, 3), pair(clock, 6)
	if !isDate || !isClock || month < 1 || month > 12 || day < 1 || day > daysIn(month, year) || hour > 23 || minute > 59 || second > 60 {
		return s
	}
	end, nanos := length, int64(0)
	if len(text) > end+1 && text[end] == '.' && scan.IsDigit(text[end+1]) {
		for end++; end < len(text) && scan.IsDigit(text[end]); end++ {
			if s.Decimals < len(nanosOfDecimal) {
				nanos += int64(text[end]-'0') * nanosOfDecimal[s.Decimals]
			}
			s.Decimals++
		}
	}
	offset, zoneLength := readZone(text[end:])
	seconds := int64(daysSince1970(year, month, day))*86400 + int64(hour*3600+minute*60+second-offset)
	s.Time, s.Zoned, s.Length = time.Unix(seconds, nanos).UTC(), zoneLength > 0, end+zoneLength
	return s
}

var nanosOfDecimal = [...]int64{1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 100, 10, 1}

// readZone reads "Z", "+01:00" or "+0100".
func readZone(text []byte) (secondsEast, length int) {
	if len(text) > 0 && text[0] == 'Z' {
		return 0, 1
	}
	if length = len("+0100"); len(text) > 3 && text[3] == ':' {
		length++
	}
	if len(text) < length || text[0] != '+' && text[0] != '-' {
		return 0, 0
	}
	hours, minutes := twoDigits(text[1:]), twoDigits(text[length-2:])
	if hours < 0 || hours > 23 || minutes < 0 || minutes > 59 {
		return 0, 0
	}
	if secondsEast = hours*3600 + minutes*60; text[0] == '-' {
		return -secondsEast, length
	}
	return secondsEast, length
}

// pair joins the digits in two neighbouring bytes of a word.
func pair(digits uint64, at int) int { return int(digits>>(8*at)&0xff*10 + digits>>(8*at+8)&0xff) }

// twoDigits returns -1 if text does not start with them.
func twoDigits(text []byte) int {
	if !scan.IsDigit(text[0]) || !scan.IsDigit(text[1]) {
		return -1
	}
	return int(text[0]-'0')*10 + int(text[1]-'0')
}

var monthLengths = [...]int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

func daysIn(month, year int) int {
	if month == 2 && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return monthLengths[month-1]
}

// daysSince1970 counts in years that start in March, so that a leap day comes last.
func daysSince1970(year, month, day int) int {
	const daysIn400Years, marchOfYear0 = 146097, -719468
	y, m := uint(year+400), uint(month) // the added era keeps the year 0 from going negative
	if m < 3 {
		y, m = y-1, m+12
	}
	return int(365*y+y/4-y/100+y/400+(153*(m-3)+2)/5) + day - 1 + marchOfYear0 - daysIn400Years
}
