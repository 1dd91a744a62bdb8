//go:build sinks

package sinks

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

// printingOverlay applies a user's overlay of parent, whose own output.conf prints the pods' records.
func (c cluster) printingOverlay(t *testing.T, parent string, components ...string) workload {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(fluentbit.Repo(t, "deploy/kustomize"))))
	write(t, dir+"/mine/output.conf", "[OUTPUT]\n    Name stdout\n    Match kube.*\n    Format json_lines\n    json_date_key false\n")
	write(t, dir+"/mine/kustomization.yaml", fmt.Sprintf(`{"namespace": "fluent-bit-klog", "resources": ["../%s"], "components": %s,
		"configMapGenerator": [{"name": "fluent-bit-config", "behavior": "merge", "files": ["output.conf"]}]}`, parent, encode(t, components)))
	c.apply(t, c.kubectl(t, "kustomize", dir+"/mine"))
	return c.workload(t, "fluent-bit-klog", "daemonset/fluent-bit")
}

// An output.conf that was written for the first release gets the keys that it got then.
// Only the overlays whose outputs make no ids do without the offset.
func TestAUsersOutputKeepsItsKeys(t *testing.T) {
	const common = "_p klog_error klog_fields klog_format klog_pid klog_time kubernetes message severity source_file source_line stream time"
	fluentbit.Each(t, func(t *testing.T, host fluentbit.Host) {
		c := startCluster(t)
		logs := []container{{"kube-system", "pod", "main", "0", []string{`E1225 12:00:00.000000       1 main.go:1] "Failed" err="no route" attempt=2`}}}
		for parent, extra := range map[string]string{
			"base": "log offset", "elasticsearch": "log offset", "opensearch": "log offset", "loki": "", "opentelemetry": "",
		} {
			p := c.printingOverlay(t, parent).start(t, host, newNode(t, logs, kubeletLines(t)), "")
			p.Await("a record", func() bool { return strings.HasSuffix(p.Stdout(), "\n") })
			got := slices.Sorted(maps.Keys(decode[map[string]json.RawMessage](t, p.Stdout())))
			if want := slices.Sorted(strings.FieldsSeq(common + " " + extra)); !slices.Equal(got, want) {
				t.Errorf("over %s, the keys are %q, want %q", parent, got, want)
			}
			p.stop(t)
		}
	})
}

// The component gives a workload its labels, and leaves the control plane's records as they are.
func testPodLabels(t *testing.T, c cluster, host fluentbit.Host) {
	containers := []container{
		{namespace: "kube-system", pod: "labelled", name: "main", lines: []string{"a line"}},
		{namespace: "default", pod: "labelled", name: "main", lines: []string{"a line"}},
	}
	c.addPods(t, containers)
	n := newNode(t, containers, kubeletLines(t))
	p := c.printingOverlay(t, "base", "../components/pod-labels").start(t, host, n, "")
	p.Await("both pods' records", func() bool {
		n.log(t, containers[1]) // A workload's log is read from its end.
		return strings.Contains(p.Stdout(), `"default"`) && strings.Contains(p.Stdout(), `"kube-system"`)
	})
	p.stop(t)
	type labelled struct {
		Kubernetes struct {
			Namespace string `json:"namespace_name"`
			Labels    map[string]string
		}
	}
	for _, line := range lines(p.Stdout()) {
		meta := decode[labelled](t, line).Kubernetes
		if (meta.Labels["app"] == "a") != (meta.Namespace == "default") || strings.Count(line, `"host":"`+nodeName+`"`) != 1 {
			t.Errorf("got %s", line)
		}
	}
}
