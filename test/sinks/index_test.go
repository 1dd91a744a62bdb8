//go:build sinks

package sinks

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

func TestOpenSearch(t *testing.T) {
	store := startOpenSearch(t)
	containers, kubelet := controlPlane(t), kubeletLines(t)

	t.Run("klogctl", func(t *testing.T) {
		store.reset(t)
		if rejections := store.index(t, "klog-test", documents(t, containers, kubelet)); len(rejections) > 0 {
			t.Fatalf("rejected: %q", rejections)
		}
		checkStored(t, store, containers, kubelet)
		checkQuestions(t, store)
	})

	t.Run("awkward records", func(t *testing.T) { testAwkwardRecords(t, store) })

	c := startCluster(t)
	c.addPods(t, append(awkwardContainers(wideCharacter), containers...))
	for overlay, store := range map[string]openSearch{"elasticsearch": store, "opensearch": store, "ecs": store.dataStream()} {
		t.Run(overlay+" overlay", func(t *testing.T) {
			daemonSet := c.kustomize(t, overlay)
			fluentbit.Each(t, func(t *testing.T, host fluentbit.Host) {
				deliverToOpenSearch(t, daemonSet, host, store, containers, kubelet)
				checkQuestions(t, store)
				wide := wideCharacter
				if strings.HasPrefix(host.Version, "3.") {
					wide = "yyy" // Its JSON encoder breaks such text, with or without the plugin.
				}
				deliverToOpenSearch(t, daemonSet, host, store, awkwardContainers(wide), nil)
				checkAwkward(t, store)
			})
		})
	}
	t.Run("shared index", func(t *testing.T) { testSharedIndex(t, store) })
	t.Run("shared data stream", func(t *testing.T) { testSharedDataStream(t, c, store.dataStream()) })
	t.Run("incidents", func(t *testing.T) { testIncidentsInOpenSearch(t, c, store) })
	t.Run("fluent-bit chart", func(t *testing.T) {
		daemonSet := c.helm(t, "fluent-bit")
		fluentbit.Each(t, func(t *testing.T, host fluentbit.Host) {
			deliverToOpenSearch(t, daemonSet, host, store, containers, kubelet)
			checkQuestions(t, store)
		})
	})
	t.Run("fluent-operator", func(t *testing.T) {
		daemonSet := c.operator(t)
		fluentbit.Each(t, func(t *testing.T, host fluentbit.Host) {
			deliverToOpenSearch(t, daemonSet, host, store, containers, nil)
			checkSampleLoss(t, store)
		})
	})
}

func deliverToOpenSearch(t *testing.T, w workload, host fluentbit.Host, store openSearch, containers []container, kubelet []string) {
	t.Helper()
	store.reset(t)
	store.receive(t, w, host, containers, kubelet)
	checkStored(t, store, containers, kubelet)
}

// receive runs the workload until the store has a new record for each line.
func (s openSearch) receive(t *testing.T, w workload, host fluentbit.Host, containers []container, kubelet []string, env ...string) {
	t.Helper()
	want := s.count(t) + countRecords(containers) + len(kubelet)
	p := w.start(t, host, newNode(t, containers, kubelet), s.address, env...)
	p.Await(fmt.Sprint(want, " records"), func() bool { return s.count(t) >= want })
	p.stop(t)
}

// documents returns klogctl's records, with the keys that Fluent Bit would add.
func documents(t *testing.T, containers []container, kubelet []string) []string {
	t.Helper()
	var documents []string
	enrich := func(c container, keys string) {
		path := filepath.Join(t.TempDir(), c.fileName()) // The name tells the program.
		write(t, path, c.cri())
		cmd := exec.Command(fluentbit.Repo(t, "dist/klogctl"), "enrich", "-p", "formats=all", "-p", "continuations=adjacent", path)
		for _, line := range lines(run(t, cmd)) {
			documents = append(documents, `{"@timestamp":"2026-12-25T12:00:00Z",`+keys+","+line[1:])
		}
	}
	for _, c := range containers {
		enrich(c, fmt.Sprintf(`"kubernetes":{"namespace_name":%q,"pod_name":%q,"container_name":%q,"docker_id":%q}`, c.namespace, c.pod, c.name, c.id()))
	}
	enrich(container{lines: kubelet}, fmt.Sprintf(`"_SYSTEMD_UNIT":"kubelet.service","_HOSTNAME":%q`, nodeName))
	return documents
}

// checkStored checks that each line is stored once, under the container that logged it.
func checkStored(t *testing.T, store openSearch, containers []container, kubelet []string) {
	t.Helper()
	type key struct{ Pod, ID, Line string }
	// What becomes of a character that the runtime cut in two is up to Fluent Bit.
	whole := func(piece string) string {
		return strings.TrimFunc(piece, func(r rune) bool { return r == unicode.ReplacementChar || unicode.Is(unicode.Co, r) })
	}
	missing := map[key]int{}
	for _, c := range containers {
		for _, line := range c.pieces() {
			missing[key{c.pod, c.id(), whole(line)}]++
		}
	}
	for _, line := range kubelet {
		missing[key{Line: line}]++
	}
	count := store.count(t)
	for _, r := range store.records(t) {
		missing[key{r.Kubernetes.Pod, r.Kubernetes.ID, whole(r.line())}]--
	}
	for line, times := range missing {
		if times != 0 {
			t.Fatalf("of %d records, this is missing %d times: %.300v", count, times, line)
		}
	}
	t.Logf("%d records stored, each once", count)
}

func checkSampleLoss(t *testing.T, store openSearch) {
	t.Helper()
	var losses []string
	for _, r := range store.records(t) {
		if r.Kubernetes.Pod == samplePod && r.State == "lost" && r.Tenure != nil {
			losses = append(losses, fmt.Sprint(r.Lease, " ", r.Cause, " ", *r.Tenure))
		}
	}
	if diff := cmp.Diff([]string{"kube-system/kube-controller-manager apiserver_timeout 12.179896"}, losses); diff != "" {
		t.Errorf("the sample's loss (-want +got):\n%s", diff)
	}
}
