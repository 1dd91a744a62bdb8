package parser

import "time"

// futureSlack is how far a line may be ahead of the time it is read against:
// the widest gap between two time zones.
const futureSlack = 26 * 60 * 60

// Clock is the local time in a text header. It has no zone, and has a year
// only where glog prints one.
type Clock struct {
	Microsecond          int32
	Year                 int16 // 0 if not printed
	Month, Day           uint8
	Hour, Minute, Second uint8
}

// In returns the instant at which a clock in zone showed c. The year is the
// latest that puts it no more than 26 hours after near. In the hour that
// daylight saving repeats, the offset in force at near is preferred.
func (c Clock) In(zone *time.Location, near time.Time) time.Time {
	offset := offsetAt(zone, near)
	year := int(c.Year)
	if year == 0 {
		year = c.latestYear(near.Unix() + offset + futureSlack)
	}
	nanos := int(c.Microsecond) * 1000
	instant := time.Unix(c.secondsIn(year)-offset, int64(nanos))
	if offsetAt(zone, instant) != offset {
		instant = time.Date(year, time.Month(c.Month), int(c.Day), int(c.Hour), int(c.Minute), int(c.Second), nanos, zone)
	}
	return instant.UTC()
}

func offsetAt(zone *time.Location, t time.Time) int64 {
	if zone == time.UTC {
		return 0
	}
	_, offset := t.In(zone).Zone()
	return int64(offset)
}

// latestYear returns the last year in which c, read as UTC, is not after limit.
func (c Clock) latestYear(limit int64) int {
	year := time.Unix(limit, 0).UTC().Year()
	for !c.existsIn(year) || c.secondsIn(year) > limit {
		year--
	}
	return year
}

func (c Clock) existsIn(year int) bool {
	return c.Month != 2 || c.Day != 29 || isLeap(year)
}

func isLeap(year int) bool {
	return year%4 == 0 && (year%100 != 0 || year%400 == 0)
}

var (
	daysBeforeMonth = [...]int{1: 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334}
	mostDaysInMonth = [...]int{1: 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}
)

// secondsIn returns the Unix time of c in a year, read as UTC.
func (c Clock) secondsIn(year int) int64 {
	const daysBefore1970 = 719162
	past := year - 1
	days := past*365 + past/4 - past/100 + past/400 - daysBefore1970 + daysBeforeMonth[c.Month] + int(c.Day) - 1
	if c.Month > 2 && isLeap(year) {
		days++
	}
	return int64(days)*86400 + int64(c.Hour)*3600 + int64(c.Minute)*60 + int64(c.Second)
}

// read parses "[yyyy]mmdd hh:mm:ss.uuuuuu" and returns what follows.
func (c *Clock) read(text []byte) (rest []byte, ok bool) {
	const length = len("0102 15:04:05.000000")
	year := 0
	if text[4] != ' ' {
		year = twoDigits(text[0], text[1])*100 + twoDigits(text[2], text[3])
		if text = text[4:]; year < 1970 || year > 9999 {
			return nil, false
		}
	}
	if len(text) < length || text[4] != ' ' || text[7] != ':' || text[10] != ':' || text[13] != '.' {
		return nil, false
	}
	month, day := twoDigits(text[0], text[1]), twoDigits(text[2], text[3])
	hour, minute, second := twoDigits(text[5], text[6]), twoDigits(text[8], text[9]), twoDigits(text[11], text[12])
	micro, ok := parseDigits(text[14:length])
	if !ok || month < 1 || month > 12 || day < 1 || day > mostDaysInMonth[month] || hour > 23 || minute > 59 || second > 60 {
		return nil, false
	}
	*c = Clock{
		Year: int16(year), Month: uint8(month), Day: uint8(day),
		Hour: uint8(hour), Minute: uint8(minute), Second: uint8(second), Microsecond: int32(micro),
	}
	return text[length:], c.existsIn(year)
}

// twoDigits returns a number that fails every range check if either is no digit.
func twoDigits(tens, ones byte) int {
	if !isDigit(tens) || !isDigit(ones) {
		return 10000
	}
	return int(tens-'0')*10 + int(ones-'0')
}
