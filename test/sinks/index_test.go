//go:build sinks

package sinks

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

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
	for _, overlay := range []string{"elasticsearch", "opensearch"} {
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
	p := w.start(t, host, newNode(t, containers, kubelet), string(store))
	want := countLines(containers) + len(kubelet)
	p.Await(fmt.Sprint(want, " records"), func() bool { return store.count(t) >= want })
	p.stop(t)
	checkStored(t, store, containers, kubelet)
}

// documents returns klogctl's records, with the keys that Fluent Bit would add.
func documents(t *testing.T, containers []container, kubelet []string) []string {
	t.Helper()
	var documents []string
	enrich := func(c container, keys string) {
		cmd := exec.Command(fluentbit.Repo(t, "dist/klogctl"), "enrich")
		cmd.Stdin = strings.NewReader(c.cri())
		for _, line := range lines(run(t, cmd)) {
			documents = append(documents, `{"@timestamp":"2026-12-25T12:00:00Z",`+keys+","+line[1:])
		}
	}
	for _, c := range containers {
		enrich(c, fmt.Sprintf(`"kubernetes":{"pod_name":%q,"container_name":%q,"docker_id":%q}`, c.pod, c.name, c.id()))
	}
	enrich(container{lines: kubelet}, fmt.Sprintf(`"_SYSTEMD_UNIT":"kubelet.service","_HOSTNAME":%q`, nodeName))
	return documents
}

// checkStored checks that each line is stored once, under the container that logged it.
func checkStored(t *testing.T, store openSearch, containers []container, kubelet []string) {
	t.Helper()
	type key struct{ Pod, ID, Line string }
	missing := map[key]int{}
	for _, c := range containers {
		for _, line := range c.lines {
			missing[key{c.pod, c.id(), line}]++
		}
	}
	for _, line := range kubelet {
		missing[key{Line: line}]++
	}
	count := store.count(t)
	for _, r := range store.records(t) {
		missing[key{r.Kubernetes.Pod, r.Kubernetes.ID, r.line()}]--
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
