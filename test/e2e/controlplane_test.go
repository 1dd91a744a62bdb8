package e2e_test

import (
	"fmt"
	"testing"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

func TestControlPlaneEvents(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		r.configure(r.serviceWithMetrics(), socketInput, klog("formats all"), fileOutput)
		r.start()
		const (
			slowSync = `{"level":"warn","ts":"2026-03-10T09:00:00.134976Z","caller":"wal/wal.go:845","msg":"slow fdatasync","took":"7.003854247s","expected-duration":"1s"}`
			oldSync  = `2026-03-10 09:00:00.202432 W | wal: sync duration of 7.001266838s, expected less than 1s`
		)
		timeout := "E" + logLine(1, 0, `wrap.go:53] "Timeout or abort while handling" logger="UnhandledError" method="GET" URI="/api"`)[1:]
		etcd, apiServer := container{namespace: "kube-system", name: "etcd"}, container{namespace: "kube-system", name: "kube-apiserver"}
		for _, c := range []struct {
			from        container
			line, event string
		}{
			{etcd, slowSync, "etcd_slow_disk"},
			{etcd, oldSync, "etcd_slow_disk"},
			{apiServer, timeout, "apiserver_timeout"},
			{apiServer, logLine(1, 0, working), ""},
			{controllerManager, logLine(1, 0, fmt.Sprintf(`demo.go:1] "etcd said" line=%q`, slowSync)), ""},
			{container{namespace: "noisy", name: "etcd"}, slowSync, "etcd_slow_disk"},
		} {
			expect(t, r.logs(c.from, c.line), fields{"control_plane_event": c.event})
		}
		r.pass("journal", fluentbit.Event{Time: logStart, Body: fluentbit.Record{"MESSAGE": slowSync, "_PID": "7", "_SYSTEMD_UNIT": "etcd.service"}})

		r.awaitMetrics(series{
			`control_plane_events_total{name="klog.0",pod_namespace="kube-system",event="etcd_slow_disk"}`:    2,
			`control_plane_events_total{name="klog.0",pod_namespace="kube-system",event="apiserver_timeout"}`: 1,
			`control_plane_events_total{name="klog.0",pod_namespace="kube-system",event="etcd_full"}`:         0,
			`control_plane_events_total{name="klog.0",pod_namespace="noisy",event="etcd_slow_disk"}`:          1,
			`control_plane_events_total{name="klog.0",event="etcd_slow_disk"}`:                                1,
		})
	})
}
