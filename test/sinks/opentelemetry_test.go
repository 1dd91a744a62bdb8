//go:build sinks

package sinks

import (
	"cmp"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

func TestOpenTelemetry(t *testing.T) {
	fluentbit.Each(t, func(t *testing.T, host fluentbit.Host) {
		c, store := startCluster(t), startVictoriaLogs(t)
		containers, kubelet := controlPlane(t), kubeletLines(t)
		c.addPods(t, containers)
		p := c.kustomize(t, "opentelemetry").start(t, host, newNode(t, containers, kubelet), store.under(t, "/insert/opentelemetry"))
		entries := store.await(t, p, "*", countLines(containers)+len(kubelet))
		p.stop(t)

		type arrival struct{ Body, SeverityText, Pod, State, Cause, AboutPod string }
		got, want := map[arrival]int{}, map[arrival]int{}
		for _, e := range entries {
			got[arrival{e["_msg"], e["severity_text"], e["kubernetes.pod_name"], e["leader_state"], e["leader_cause"], e["klog_fields.pod"]}]++
		}
		for _, document := range documents(t, containers, kubelet) {
			r := decode[record](t, document)
			if r.Format == "" {
				r.Message = r.Log
			}
			want[arrival{r.Message, cmp.Or(r.Severity, "Unspecified"), r.Kubernetes.Pod, r.State, r.Cause, r.Fields["pod"]}]++
		}
		if diff := gocmp.Diff(want, got); diff != "" {
			t.Errorf("(-want +got):\n%.3000s", diff)
		}
	})
}
