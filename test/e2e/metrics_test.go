package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

func TestMetrics(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		r.configure(r.serviceWithMetrics(), socketInput, klog("Alias k", "max_streams 2"), fileOutput)
		r.start()
		const lease = `{name="k",lease="kube-system/kube-controller-manager"`
		sample := fluentbit.Sample(t)
		r.passLines("a", sample[:18]...)
		r.awaitMetrics(series{
			`leader_state` + lease + `,state="leader"}`:                   1,
			`leader_transitions_total` + lease + `,state="lost"}`:         0,
			`leader_losses_total` + lease + `,cause="apiserver_timeout"}`: 0,
			`streams{name="k"}`: 1,
		})

		last := r.passLines("a", sample[18:]...)
		r.passLines("b", "not klog", "nor this", "W"+logLine(1, 0, `a.go:1] "cut" a="b`)[1:])
		r.passLines("c", logLine(1, 0, working))
		got := r.awaitMetrics(series{
			`records_total{name="k",severity="info"}`:                     26,
			`records_total{name="k",severity="warning"}`:                  1,
			`records_total{name="k",severity="error"}`:                    3,
			`records_total{name="k",severity="fatal"}`:                    0,
			`skipped_records_total{name="k"}`:                             2,
			`partial_records_total{name="k"}`:                             1,
			`faults_total{name="k",kind="panic"}`:                         0,
			`streams{name="k"}`:                                           2,
			`evicted_streams_total{name="k"}`:                             1,
			`leader_state` + lease + `,state="leader"}`:                   0,
			`leader_state` + lease + `,state="lost"}`:                     1,
			`leader_transitions_total` + lease + `,state="leader"}`:       1,
			`leader_transitions_total` + lease + `,state="lost"}`:         1,
			`leader_losses_total` + lease + `,cause="apiserver_timeout"}`: 1,
		})
		evidence := stamps(t, []fluentbit.Event{{Body: last}})[0]
		if got := got.get(`leader_last_evidence_timestamp_seconds` + lease + `}`); int64(got) != evidence.Unix() {
			t.Errorf("the last evidence is at %f, want %d", got, evidence.Unix())
		}
	})
}

func TestLeaseNamesCannotBreakOrFloodTheMetrics(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		r.configure(r.serviceWithMetrics(), socketInput, klog(), fileOutput)
		r.start()
		names := []string{`a/b"}1`, `a/b\`, "a/b\x00c", "a/\xff\xfe", "a/ü", "a/%s%n", "a/b\rc", "a/b\nc 1", "a/" + strings.Repeat("x", 100_000)}
		for i := range 300 {
			names = append(names, fmt.Sprint("many/lease-", i))
		}
		var lines []string
		for pid, name := range names {
			lines = append(lines, logLine(pid, 0, strings.Replace(acquired, "ops/demo", name, 1)))
		}
		r.passLines("a", lines...)

		got := r.awaitMetrics(series{`records_total{name="klog.0",severity="info"}`: float64(len(lines))})
		leases := 0
		for name := range got {
			if len(name) > 600 {
				t.Errorf("a series has a name of %d bytes", len(name))
			}
			if strings.HasPrefix(name, "leader_last_evidence") {
				leases++
			}
		}
		if other := got.get(`leader_transitions_total{name="klog.0",lease="other",state="leader"}`); leases > 102 || other < 200 {
			t.Errorf("there are %d lease labels, and %v transitions under other", leases, other)
		}
	})
}

// A quiet leader's next line may be its loss, and increase() needs the 0 before it.
func TestMetricsStartAtZeroAfterAReload(t *testing.T) {
	onEachHost(t, func(_ *testing.T, r *rig) {
		r.configure(r.serviceWithMetrics(), socketInput, klog(), fileOutput)
		r.start(hotReload)
		r.passLines("a", logLine(1, 0, acquired))
		r.reload()
		r.awaitMetrics(series{
			`records_total{name="klog.0",severity="info"}`:                          0,
			`leader_state{name="klog.0",lease="ops/demo",state="leader"}`:           1,
			`leader_transitions_total{name="klog.0",lease="ops/demo",state="lost"}`: 0,
		})
	})
}

func TestMetricsOfAProcessor(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		r.port = freePort(t)
		r.configureYAML(strings.Replace(yamlPlaces["input processor"]("alias: k"), "grace: 30",
			fmt.Sprint("grace: 30, http_server: on, http_listen: 127.0.0.1, http_port: ", r.port), 1))
		r.start()
		r.passLines("a", logLine(1, 0, working))
		r.awaitMetrics(series{`records_total{name="k",severity="info"}`: 1})
	})
}
