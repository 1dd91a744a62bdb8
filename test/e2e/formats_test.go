package e2e_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

// otherFormats has a warning in each layout.
var otherFormats = []struct{ format, line string }{
	{"zap", `{"level":"warn","ts":"2026-03-10T09:00:00.000Z","caller":"app/main.go:7","msg":"slow","took":"2s"}`},
	{"zap", "2026-03-10T09:00:00.000Z\tWARN\tapp/main.go:7\tslow\t{\"took\": \"2s\"}"},
	{"logrus", `time="2026-03-10T09:00:00Z" level=warning msg=slow took=2s`},
	{"logrus", `{"level":"warning","msg":"slow","time":"2026-03-10T09:00:00Z","took":"2s"}`},
	{"slog", `time=2026-03-10T09:00:00.000Z level=WARN msg=slow took=2s`},
	{"slog", `{"time":"2026-03-10T09:00:00Z","level":"WARN","msg":"slow","took":"2s"}`},
	{"slog", `2026/03/10 09:00:00 WARN slow took=2s`},
	{"capnslog", `2026-03-10 09:00:00.000000 W | wal: slow`},
}

func TestOtherFormatsAreReadOnlyOnRequest(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		// The second filter must find nothing left to do.
		r.configure(r.serviceWithMetrics(), socketInput, section("FILTER", "Name klog", "Match default"),
			section("FILTER", "Name klog", "Match_Regex ^(all|twice)$", "Alias k", "formats all"),
			section("FILTER", "Name klog", "Match twice", "formats all"), fileOutput)
		r.start()
		var lines []string
		for _, c := range otherFormats {
			lines = append(lines, c.line)
		}
		events := fluentbit.Lines(lines...)
		untouched, once, twice := r.pass("default", events...), r.pass("all", events...), r.pass("twice", events...)
		for i, c := range otherFormats {
			want := fields{"klog_format": c.format, "severity": "warning", "message": "slow", "klog_time": "2026-03-10T09:00:00.000000Z", "log": c.line}
			if c.format != "capnslog" {
				want["klog_fields"] = "map[took:2s]"
			}
			expect(t, once[i].Body, want)
			if len(untouched[i].Body) != 1 || !bytes.Equal(once[i].RawBody, twice[i].RawBody) {
				t.Errorf("by default it is %v, and after two filters %v", untouched[i].Body, twice[i].Body)
			}
		}

		expect(t, r.passLines("all", `{"level":"debug","ts":1773133200.5,"msg":"x","a\u0000b":1}`), fields{"severity": "debug", "klog_fields": "map[a_b:1]"})
		expect(t, r.passLines("default", `{"ts":1773133200.5,"msg":"request ok","level":"info"}`), fields{"severity": ""})
		r.awaitMetrics(series{`records_total{name="k",severity="warning"}`: float64(2 * len(lines)), `records_total{name="k",severity="debug"}`: 1})
	})
}

func TestElectionInAnotherFormat(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		r.configureFilters(klog("formats zap, logrus"))
		r.start()
		zap := func(second int, message string) string {
			return fmt.Sprintf(`{"level":"info","ts":%v,"msg":%q}`, int64(timestamp(second)), message)
		}
		expect(t, r.passLines("a", zap(0, "successfully acquired lease ops/demo"), zap(1, "Reconciling")), fields{"leader_state": "leader"})
		expect(t, r.passLines("a", zap(60, "failed to renew lease ops/demo: timed out waiting for the condition")),
			fields{"klog_format": "zap", "leader_changed_from": "leader", "leader_tenure_seconds": "60"})
	})
}

func TestAdjacentContinuations(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		steps := []struct {
			after                time.Duration
			stream, text, format string
		}{
			{0, "stderr", "E" + logLine(1, 0, "demo.go:1] no plan:")[1:], "text"},
			{time.Millisecond, "stderr", "first reason", "continuation"},
			{time.Millisecond, "stdout", "another stream", ""},
			{3 * time.Millisecond, "stderr", "second reason", "continuation"},
			{6 * time.Millisecond, "stderr", "too late", ""},
		}
		at := logStart
		for _, step := range steps {
			at = at.Add(step.after)
			r.appendLines("pod.log", criLine(at, step.stream, "F", step.text))
		}
		r.configure(service(), tail("pod.log", "adjacent", "multiline.parser cri"), tail("pod.log", "proven", "multiline.parser cri"),
			section("FILTER", "Name klog", "Match adjacent", "continuations adjacent"), section("FILTER", "Name klog", "Match proven"), fileOutput)
		r.start()
		adjacent, proven := r.next("adjacent", len(steps)), r.next("proven", len(steps))
		for i, step := range steps {
			expect(t, adjacent[i].Body, fields{"log": step.text, "klog_format": step.format})
			if step.format == "continuation" {
				expect(t, adjacent[i].Body, fields{"severity": "error", "message": step.text, "source_file": "demo.go"})
				expect(t, proven[i].Body, fields{"severity": ""})
			}
		}
	})
}

func criLine(at time.Time, stream, tag, text string) string {
	return fmt.Sprint(at.Format("2006-01-02T15:04:05.000000000Z07:00"), " ", stream, " ", tag, " ", text)
}
