package enrich

import (
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/parser"
)

const (
	maxZoneOffset = 14 * time.Hour
	zoneStep      = 15 * time.Minute
	// maxStampDelay is how far a runtime's stamp may be from the line's own time.
	maxStampDelay = 10 * time.Second
)

// timeOf returns the time of an entry that has no text header.
func timeOf(entry *parser.Entry) int64 {
	if entry.Time.IsZero() {
		return noTime
	}
	return entry.Time.UnixMicro()
}

// headerTime gives a header's time its year and zone.
func (e *Enricher) headerTime(s *stream, clock *parser.Clock) int64 {
	recorded := e.events.UnixMicro()
	if e.options.zone != nil {
		return clock.In(e.options.zone, time.UnixMicro(recorded)).UnixMicro()
	}
	asUTC := e.date.inUTC(clock, recorded)
	if micros := asUTC - recorded; e.record.stamped() && -microsPerDay < micros && micros < microsPerDay {
		distance := time.Duration(micros) * time.Microsecond
		if offset := distance.Round(zoneStep); (distance-offset).Abs() <= maxStampDelay && offset.Abs() <= maxZoneOffset {
			s.zoneOffset = offset
		}
	}
	return asUTC - s.zoneOffset.Microseconds()
}

// dateCache spares lines of the same day the search for their year.
type dateCache struct {
	year       int16
	month, day uint8
	midnight   int64
}

// inUTC is clock.In(time.UTC, near).
func (c *dateCache) inUTC(clock *parser.Clock, near int64) int64 {
	sinceMidnight := (int64(clock.Hour)*3600+int64(clock.Minute)*60+int64(clock.Second))*microsPerSecond + int64(clock.Microsecond)
	if t := c.midnight + sinceMidnight; c.day == clock.Day && c.month == clock.Month && c.year == clock.Year && hasRightYear(t, near) {
		return t
	}
	t := clock.In(time.UTC, time.UnixMicro(near)).UnixMicro()
	*c = dateCache{year: clock.Year, month: clock.Month, day: clock.Day, midnight: t - sinceMidnight}
	return t
}

// hasRightYear is true only if no other year than t's can be that of a header read at near.
func hasRightYear(t, near int64) bool { return near-360*microsPerDay < t && t < near+microsPerDay }
