package parser

import (
	"math/rand/v2"
	"testing"
	"time"
	_ "time/tzdata"
)

func TestClockIn(t *testing.T) {
	f := func(stamp, zoneName, near, want string) {
		t.Helper()
		zone, err := time.LoadLocation(zoneName)
		if err != nil {
			t.Fatal(err)
		}
		nearTime, err := time.Parse(time.RFC3339, near)
		if err != nil {
			t.Fatal(err)
		}
		clock := parse(t, "I"+stamp+".000000 1 a.go:1]").Clock
		if got := clock.In(zone, nearTime).Format(time.RFC3339); got != want {
			t.Errorf("%s in %s near %s is %s, want %s", stamp, zoneName, near, got, want)
		}
	}
	f("1231 23:59:59", "UTC", "2026-01-01T00:00:02Z", "2025-12-31T23:59:59Z")
	f("0101 00:00:01", "UTC", "2025-12-31T23:59:59Z", "2026-01-01T00:00:01Z")
	f("0311 11:00:00", "UTC", "2026-03-10T09:00:00Z", "2026-03-11T11:00:00Z")
	f("0311 11:00:01", "UTC", "2026-03-10T09:00:00Z", "2025-03-11T11:00:01Z")
	f("0229 12:00:00", "UTC", "2027-06-01T00:00:00Z", "2024-02-29T12:00:00Z")
	f("20200102 03:04:05", "UTC", "2026-03-10T09:00:00Z", "2020-01-02T03:04:05Z")
	f("0710 11:00:00", "Europe/Berlin", "2026-12-01T00:00:00Z", "2026-07-10T09:00:00Z")
	// Berlin's clocks show 02:30 twice on this day.
	f("1025 02:30:00", "Europe/Berlin", "2026-10-25T00:30:01Z", "2026-10-25T00:30:00Z")
	f("1025 02:30:00", "Europe/Berlin", "2026-10-25T01:30:01Z", "2026-10-25T01:30:00Z")
}

func TestClockRecoversRandomTimes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		want := time.UnixMicro(random.Int64N(200 * 365 * 86400e6)).UTC()
		zone := time.FixedZone("", (random.IntN(105)-48)*900)
		near := want.Add(time.Duration(random.Int64N(int64(360*24*time.Hour))) - 25*time.Hour)
		clock := parse(t, want.In(zone).Format("I0102 15:04:05.000000]")).Clock
		if got := clock.In(zone, near); !got.Equal(want) {
			t.Fatalf("got %v, want %v, near %v", got, want, near)
		}
	}
}
