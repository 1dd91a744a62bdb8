package e2e_test

import (
	"bytes"
	"testing"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

func TestStandardNames(t *testing.T) {
	t.Parallel()
	failure := "E" + logLine(7, 1, `demo.go:40] "Sync failed" err="no route" logger="sync" pod="ops/a"`)[1:]
	const other = "not klog"
	for scheme, want := range map[string]struct{ failure, other fields }{
		"ecs": {
			fields{
				"log.level": "error", "log.origin.file.name": "demo.go", "log.origin.file.line": "40", "log.logger": "sync",
				"error.message": "no route", "event.original": failure, "log": "", "severity": "", "severity_number": "",
			},
			fields{"message": other, "log": ""},
		},
		"otel": {
			fields{"severity_number": "17", "code.file.path": "demo.go", "code.line.number": "40", "exception.message": "no route"},
			fields{"log": other, "message": "", "severity_number": ""},
		},
	} {
		t.Run(scheme, func(t *testing.T) {
			onEachHost(t, func(t *testing.T, r *rig) {
				r.configureFilters(klog("names "+scheme), section("FILTER", "Name klog", "Match twice", "names "+scheme))
				r.start()
				lines := []string{logLine(7, 0, acquired), failure, other}
				events := fluentbit.Lines(lines...)
				got := r.pass("once", events...)
				expect(t, got[1].Body, want.failure)
				expect(t, got[1].Body, fields{
					"message": "Sync failed", "process.pid": "7", "leader_state": "leader", "klog_format": "text", "klog_fields": "map[pod:ops/a]",
					"source_file": "", "source_line": "", "klog_pid": "", "klog_error": "",
				})
				expect(t, got[2].Body, want.other)
				if _, isText := got[1].Body["severity_number"].(string); isText {
					t.Error("severity_number is a string, which the opentelemetry output ignores")
				}
				for i, e := range r.pass("twice", events...) {
					if !bytes.Equal(e.RawBody, got[i].RawBody) {
						t.Errorf("a second filter made %v of %v", e.Body, got[i].Body)
					}
				}
				r.appendLines("a.log", lines...)
				expectSameBodies(t, "klogctl", klogctl(t, events[0].Time, "-p", "names="+scheme, r.path("a.log")), got)
			})
		})
	}
}

func TestNamesAndPrefixExcludeEachOther(t *testing.T) {
	onEachHost(t, func(_ *testing.T, r *rig) {
		r.configureFilters(klog("names ecs", "prefix k_"))
		r.start()
		r.expectRefusal("names", "prefix")
	})
}
