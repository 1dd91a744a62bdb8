//go:build node

package node

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

const (
	agentNamespace = "fluent-bit-klog"
	agentDaemonSet = "daemonset/fluent-bit"
)

// A version is a checkout that has been built, and the tag of its image.
type version struct{ checkout, tag string }

func currentVersion(t *testing.T) version {
	t.Helper()
	return version{fluentbit.Repo(t, "."), "current"}
}

func releasedVersion() version { return version{*released, "released"} }

func (v version) built() string { return v.checkout + "/dist/linux-" + runtime.GOARCH }

// kustomize copies a version's manifests, and sets their images as the manual says to.
func kustomize(t *testing.T, v version) string {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join(v.checkout, "deploy/kustomize"))))
	write(t, dir+"/images/kustomization.yaml", fmt.Sprintf(`{"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component", "images": [
		{"name": "fluent-bit", "newName": %q, "newTag": "1"}, {"name": "fluent-bit-klog", "newName": %q, "newTag": %q}]}`, fluentBitImage, ourImage, v.tag))
	return dir
}

// applyBase applies a version's base under a user's overlay, which replaces output.conf and the settings.
func applyBase(t *testing.T, v version) {
	t.Helper()
	overlay := kustomize(t, v) + "/mine"
	write(t, overlay+"/output.conf", read(t, "testdata/output.conf"))
	write(t, overlay+"/kustomization.yaml", `{"namespace": "fluent-bit-klog", "resources": ["../base"],
		"configMapGenerator": [{"name": "fluent-bit-config", "behavior": "merge", "files": ["output.conf"]},
			{"name": "fluent-bit-settings", "behavior": "replace", "literals": ["KEEP_ORIGINAL=on"]}]}`)
	run(t, "kubectl", "apply", "-k", overlay)
}

// install deploys this checkout, which changes nothing if it is there already.
func (n *node) install(t *testing.T) {
	t.Helper()
	applyBase(t, currentVersion(t))
	n.awaitAgent(t)
}

// uninstall leaves the node as if it had never had the agent.
func uninstall(t *testing.T) {
	t.Helper()
	run(t, "kubectl", "delete", "--ignore-not-found", "namespace", agentNamespace)
	must(t, os.RemoveAll("/var/lib/fluent-bit-klog"))
}

// awaitAgent waits until the DaemonSet's latest pod is scraped, and returns when its Fluent Bit began.
func (n *node) awaitAgent(t *testing.T) time.Time {
	t.Helper()
	var pod, address, began string
	await(t, 2*time.Minute, func() error {
		generation, err := try("", "kubectl", "get", "-n", agentNamespace, "daemonsets", "-o", `jsonpath={.items[0].metadata.annotations.deprecated\.daemonset\.template\.generation}`)
		if err != nil {
			return err
		}
		status, err := try("", "kubectl", "get", "-n", agentNamespace, "pods", "-l", "pod-template-generation="+generation, "-o",
			"jsonpath={.items[0].metadata.name} {.items[0].status.podIP} {.items[0].status.containerStatuses[0].state.running.startedAt}")
		if err != nil {
			return err
		}
		if _, err := fmt.Sscan(status, &pod, &address, &began); err != nil {
			return fmt.Errorf("the agent's pod is not running: %q", status)
		}
		return nil
	})
	n.prometheus.scrape(t, pod, address)
	at, err := time.Parse(time.RFC3339, began)
	must(t, err)
	return at.Add(time.Second) // It was rounded down.
}

func testPreflight(t *testing.T) {
	run(t, "kubectl", "apply", "-k", kustomize(t, currentVersion(t))+"/preflight")
	run(t, "kubectl", "wait", "--for=condition=complete", "--timeout=60s", "job/klog-preflight")
	if out := run(t, "kubectl", "logs", "job/klog-preflight"); !strings.Contains(out, `"leader_state":"leader"`) {
		t.Errorf("it printed %s", out)
	}
	run(t, "kubectl", "delete", "job/klog-preflight")
}
