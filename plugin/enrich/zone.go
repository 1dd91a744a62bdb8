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

// headerTime gives a header's time its year and zone.
func (e *Enricher) headerTime(s *stream, clock parser.Clock) time.Time {
	recorded := e.events.Time()
	if e.options.zone != nil {
		return clock.In(e.options.zone, recorded)
	}
	asUTC := clock.In(time.UTC, recorded)
	if e.record.stamped() {
		// Seconds first: centuries overflow a Duration.
		if seconds := asUTC.Unix() - recorded.Unix(); -86400 < seconds && seconds < 86400 {
			distance := time.Duration(seconds)*time.Second + time.Duration(asUTC.Nanosecond()-recorded.Nanosecond())
			if offset := distance.Round(zoneStep); (distance-offset).Abs() <= maxStampDelay && offset.Abs() <= maxZoneOffset {
				s.zoneOffset = offset
			}
		}
	}
	if s.zoneOffset == 0 {
		return asUTC
	}
	return asUTC.Add(-s.zoneOffset)
}
