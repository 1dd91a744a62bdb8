package e2e_test

import (
	"testing"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

const summerLine = "I0701 12:00:00.123456       1 demo.go:40] Syncing"

func TestUseKlogTime(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		r.configureFilters(section("FILTER", "Name klog", "Match on", "use_klog_time on"), section("FILTER", "Name klog", "Match off"))
		r.start()
		read := time.Date(2025, 8, 1, 0, 0, 0, 5, time.UTC)
		written := time.Date(2025, 7, 1, 12, 0, 0, 123456000, time.UTC)
		for _, c := range []struct {
			tag, line string
			want      time.Time
		}{{"on", summerLine, written}, {"on", "not klog", read}, {"off", summerLine, read}} {
			if got := r.pass(c.tag, fluentbit.Event{Time: read, Body: fluentbit.Record{"log": c.line}})[0].Time; !got.Equal(c.want) {
				t.Errorf("%s, %q: the time is %v, want %v", c.tag, c.line, got, c.want)
			}
		}
	})
}

func TestZoneFromTheRuntimesStamp(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		r.appendLines("pod.log", "2025-07-01T06:30:00.124Z stderr F "+summerLine)
		r.configure(service(), tail("pod.log", "pod", "multiline.parser cri"), klog(), fileOutput)
		r.start()
		expect(t, r.next("pod", 1)[0].Body, fields{"klog_time": "2025-07-01T06:30:00.123456Z"})
	})
}

func TestZoneNamesWithoutZoneFiles(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		r.env = []string{"ZONEINFO=", "GOROOT=" + r.dir}
		r.configureFilters(klog("time_zone Europe/Berlin"))
		r.startWithMounts("[ ! -d /usr/share/zoneinfo ] || mount -t tmpfs none /usr/share/zoneinfo")
		read := time.Date(2025, 8, 1, 0, 0, 0, 0, time.UTC)
		for line, want := range map[string]string{
			summerLine:               "2025-07-01T10:00:00.123456Z",
			"I0101" + summerLine[5:]: "2025-01-01T11:00:00.123456Z",
		} {
			expect(t, r.pass("a", fluentbit.Event{Time: read, Body: fluentbit.Record{"log": line}})[0].Body, fields{"klog_time": want})
		}
	})
}
