//go:build sinks

package sinks

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

func TestManifests(t *testing.T) {
	c := startCluster(t)

	// Applying a DaemonSet does not show that the namespace admits its pods.
	t.Run("every overlay's pod is admitted", func(t *testing.T) {
		for _, overlay := range []string{"base", "elasticsearch", "opensearch", "ecs", "loki", "opentelemetry"} {
			c.kustomize(t, overlay)
			spec := c.kubectl(t, "get", "-n", "fluent-bit-klog", "daemonset/fluent-bit", "-o", "jsonpath={.spec.template.spec}")
			c.apply(t, `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}, "spec": `+spec+`}`, "-n", "fluent-bit-klog", "--dry-run=server")
		}
	})

	t.Run("the account can only get pods", func(t *testing.T) {
		c.kustomize(t, "base")
		rights := func(account string) []string {
			text := c.kubectl(t, "auth", "can-i", "--list", "--no-headers", "--as", "system:serviceaccount:fluent-bit-klog:"+account)
			var rights []string
			for _, line := range lines(text) {
				rights = append(rights, strings.Join(strings.Fields(line), " "))
			}
			return rights
		}
		common := rights("anyone")
		extra := slices.DeleteFunc(rights("fluent-bit"), func(right string) bool { return slices.Contains(common, right) })
		if !slices.Equal(extra, []string{"pods [] [] [get]"}) {
			t.Errorf("its rights are %q", extra)
		}
	})

	t.Run("pod-labels", func(t *testing.T) {
		fluentbit.Each(t, func(t *testing.T, host fluentbit.Host) { testPodLabels(t, c, host) })
	})

	for _, overlay := range []string{"elasticsearch", "opensearch", "ecs", "loki"} {
		t.Run(overlay+" sends credentials only if it has them", func(t *testing.T) {
			fluentbit.Each(t, func(t *testing.T, host fluentbit.Host) {
				daemonSet := c.kustomize(t, overlay)
				if got := authorization(t, daemonSet, host); got != "" {
					t.Errorf("without the Secret it sent %q", got)
				}
				want := "Basic " + base64.StdEncoding.EncodeToString([]byte("ann:a b#c"))
				if got := authorization(t, daemonSet, host, "SINK_USER=ann", "SINK_PASSWORD=a b#c"); got != want {
					t.Errorf("it sent %q, want %q", got, want)
				}
			})
		})
	}

	t.Run("preflight", func(t *testing.T) {
		c.kubectl(t, "label", "namespace", "default", "pod-security.kubernetes.io/warn=restricted")
		c.apply(t, c.kubectl(t, "kustomize", fluentbit.Repo(t, "deploy/kustomize/preflight")))
		fluentbit.Each(t, func(t *testing.T, host fluentbit.Host) { testPreflight(t, c, host) })
	})
}

// authorization returns the header that the workload sends to its sink.
func authorization(t *testing.T, w workload, host fluentbit.Host, env ...string) string {
	t.Helper()
	var header atomic.Pointer[string]
	sink := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		value := r.Header.Get("Authorization")
		header.Store(&value)
	}))
	t.Cleanup(sink.Close)
	p := w.start(t, host, newNode(t, nil, kubeletLines(t)), sink.Listener.Addr().String(), env...)
	p.Await("a request", func() bool { return header.Load() != nil })
	return *header.Load()
}

func testPreflight(t *testing.T, c cluster, host fluentbit.Host) {
	job := c.workload(t, "default", "job/klog-preflight")
	p := job.start(t, host, "", "")
	if state := p.Wait(); !state.Success() || !strings.Contains(p.Stdout(), `"leader_state":"leader"`) {
		t.Errorf("it ended with %v and printed %q", state, p.Stdout())
	}

	args := job.spec.Containers[0].Args
	args[slices.Index(args, "--prop=keep_original=off")] = "--prop=keep_originl=off"
	if p = job.start(t, host, "", ""); p.Wait().Success() || !strings.Contains(p.Stderr(), "keep_originl") {
		t.Error("it did not fail on a misspelt option")
	}

	job.spec.InitContainers = nil
	if p = job.start(t, host, "", ""); p.Wait().Success() || !strings.Contains(p.Stderr(), "flb-filter_klog.so") {
		t.Error("it did not fail on a missing library")
	}
}

// helm renders deploy/helm's values with the real chart, and applies the result.
func (c cluster) helm(t *testing.T, chart string) workload {
	t.Helper()
	charts := os.Getenv("FLUENT_HELM_CHARTS")
	if charts == "" {
		t.Skip("SKIPPED: put helm on PATH and set FLUENT_HELM_CHARTS to a checkout of fluent/helm-charts")
	}
	values := fluentbit.Repo(t, "deploy/helm/"+chart+".yaml")
	cmd := exec.Command("helm", "template", chart, filepath.Join(charts, "charts", chart), "--skip-tests", "-n", "default", "-f", values)
	c.apply(t, run(t, cmd))
	return c.workload(t, "default", "daemonset/"+chart)
}

// operator runs the real fluent-operator over deploy/operator, and returns the DaemonSet that it makes.
func (c cluster) operator(t *testing.T) workload {
	t.Helper()
	manager, charts := os.Getenv("FLUENT_OPERATOR"), os.Getenv("FLUENT_HELM_CHARTS")
	if manager == "" || charts == "" {
		t.Skip("SKIPPED: set FLUENT_OPERATOR to fluent-operator's executable, and FLUENT_HELM_CHARTS for its CRDs")
	}
	for _, crds := range []string{"fluent-operator-fluent-bit-crds", "fluent-operator-fluentd-crds"} {
		c.apply(t, run(t, exec.Command("helm", "template", filepath.Join(charts, "charts", crds))), "--warnings-as-errors=false")
	}
	c.kubectl(t, "wait", "--for=condition=Established", "crd", "--all")
	c.kubectl(t, "create", "namespace", "fluent")
	c.apply(t, read(t, fluentbit.Repo(t, "deploy/operator/fluent-bit.yaml")))
	serve(t, exec.Command(manager, "--kubeconfig", c.kubeconfig, "--health-probe-bind-address=0", "--metrics-bind-address=0"), func() bool {
		return c.command(t, "get", "-n", "fluent", "daemonset/fluent-bit-klog", "secret/fluent-bit-klog").Run() == nil
	})
	w := c.workload(t, "fluent", "daemonset/fluent-bit-klog")
	// The image's watcher adds these.
	w.spec.Containers[0].Args = append(w.spec.Containers[0].Args, "--enable-hot-reload", "-c", "/fluent-bit/config/fluent-bit.conf")
	return w
}
