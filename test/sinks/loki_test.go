//go:build sinks

package sinks

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

// A lokiEntry is an entry in Loki's terms.
type lokiEntry struct {
	labels, metadata map[string]string
	line             string
}

func asLoki(stored map[string]string) lokiEntry {
	entry := lokiEntry{labels: map[string]string{}, metadata: map[string]string{}, line: stored["_msg"]}
	for name, value := range stored {
		switch {
		case strings.HasPrefix(name, "_"): // VictoriaLogs' own.
		case strings.Contains(stored["_stream"], name+`="`):
			entry.labels[name] = value
		default:
			entry.metadata[name] = value
		}
	}
	return entry
}

func TestLoki(t *testing.T) {
	c := startCluster(t)
	containers, kubelet := controlPlane(t), kubeletLines(t)
	shop := container{"default", "shop", "web", "0", []string{"a line from before the DaemonSet"}}
	c.addPods(t, append(containers, shop))

	deliver := func(t *testing.T, w workload, host fluentbit.Host) {
		store, n := startVictoriaLogs(t), newNode(t, append(containers, shop), kubelet)
		p := w.start(t, host, n, store.under(t, "/insert"))
		entries := store.await(t, p, "*", countLines(containers)+len(kubelet))
		checkLoki(t, entries, documents(t, containers, kubelet))

		later := shop
		later.lines = []string{`W1225 12:30:00.000000       1 main.go:1] A later line`}
		n.log(t, later)
		if got := store.await(t, p, "pod:=shop", 1); len(got) != 1 || got[0]["severity"] != "warning" {
			t.Errorf("outside kube-system only new lines are read, but got %v", got)
		}
		p.stop(t)
		testRestart(t, w, host, n, store, containers, len(entries)+1)
	}
	t.Run("overlay", func(t *testing.T) {
		fluentbit.Each(t, func(t *testing.T, host fluentbit.Host) { deliver(t, c.kustomize(t, "loki"), host) })
	})
	t.Run("fluent-bit-collector chart", func(t *testing.T) {
		fluentbit.Each(t, func(t *testing.T, host fluentbit.Host) { deliver(t, c.helm(t, "fluent-bit-collector"), host) })
	})
}

// checkLoki compares what arrived with klogctl's records of the same logs.
func checkLoki(t *testing.T, stored []map[string]string, documents []string) {
	t.Helper()
	got, want := map[string]int{}, map[string]int{}
	describe := func(labels, metadata map[string]string, r record) string {
		return fmt.Sprintf("%v %v %q %q %v %s %s", labels, metadata, r.line(), r.Message, r.Fields, r.Lease, r.Cause)
	}
	for _, document := range documents {
		r := decode[record](t, document)
		labels := map[string]string{"node": nodeName, "namespace": "kube-system", "pod": r.Kubernetes.Pod, "container": r.Kubernetes.Container}
		if r.Kubernetes.Pod == "" {
			labels = map[string]string{"node": nodeName, "unit": "kubelet.service"}
		}
		metadata := map[string]string{"severity": r.Severity, "leader_state": r.State}
		maps.DeleteFunc(metadata, func(_, value string) bool { return value == "" })
		if r.Format != "" && !r.Partial {
			r.Log = "" // keep_original off
		}
		want[describe(labels, metadata, r)]++
	}
	var entries []lokiEntry
	for _, fields := range stored {
		entry := asLoki(fields)
		entries = append(entries, entry)
		got[describe(entry.labels, entry.metadata, decode[record](t, entry.line))]++
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%.3000s", diff)
	}
	checkLogQLNames(t, entries)
}

// checkLogQLNames checks that the queries of docs/search.md look for each name where it arrives.
func checkLogQLNames(t *testing.T, entries []lokiEntry) {
	t.Helper()
	compared := regexp.MustCompile(`(\w+) ?(?:=|!=|<)`)
	selector := regexp.MustCompile(`\{\w[^{}]*\}`)
	check := func(q question, part, place string, has func(lokiEntry, string) bool) {
		for _, name := range compared.FindAllStringSubmatch(part, -1) {
			if !slices.ContainsFunc(entries, func(e lokiEntry) bool { return has(e, name[1]) }) {
				t.Errorf("%s No entry has %s in its %s", q.title, name[1], place)
			}
		}
	}
	for _, q := range questions(t) {
		check(q, strings.Join(selector.FindAllString(q.logQL, -1), ""), "labels", func(e lokiEntry, name string) bool { return e.labels[name] != "" })
		before, after, _ := strings.Cut(selector.ReplaceAllString(q.logQL, ""), "| json")
		check(q, before, "metadata", func(e lokiEntry, name string) bool { return e.metadata[name] != "" })
		check(q, after, "line", func(e lokiEntry, name string) bool {
			return strings.Contains(e.line, `"`+strings.TrimPrefix(name, "klog_fields_")+`":`)
		})
	}
}

// testRestart replaces the pod while the API server refuses it, as in an outage.
// Nothing may be sent again, and a leader must still be known as one.
func testRestart(t *testing.T, w workload, host fluentbit.Host, n node, store victoriaLogs, containers []container, delivered int) {
	t.Helper()
	leader := containers[slices.IndexFunc(containers, func(c container) bool { return c.pod == "kube-scheduler-b-1-18-text" })]
	leader.lines = []string{`I1225 11:50:00.000000     983 main.go:1] Restarted`}
	n.log(t, leader)

	w.spec.ServiceAccountName = "no-rights"
	w.cluster.apply(t, `{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "no-rights"}}`, "-n", w.namespace)
	p := w.start(t, host, n, store.under(t, "/insert"))
	if got := store.await(t, p, `"\"message\":\"Restarted\""`, 1)[0]; got["leader_state"] != "leader" {
		t.Errorf("after a restart, got %v", got)
	}
	p.Stop()
	if got := len(store.await(t, p, "*", 1)); got != delivered+1 {
		t.Errorf("%d entries after a restart, want %d", got, delivered+1)
	}
}
