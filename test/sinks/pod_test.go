//go:build sinks

package sinks

import (
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

// A workload is a DaemonSet or a Job that the API server has accepted.
type workload struct {
	cluster   cluster
	namespace string
	spec      podSpec
}

type podSpec struct {
	ServiceAccountName         string
	InitContainers, Containers []containerSpec
	Volumes                    []volumeSpec
}

type containerSpec struct {
	Args         []string
	Env          []struct{ Name, Value string }
	EnvFrom      []struct{ ConfigMapRef *struct{ Name string } }
	VolumeMounts []struct{ Name, MountPath string }
}

type volumeSpec struct {
	Name      string
	HostPath  *struct{ Path string }
	ConfigMap *struct{ Name string }
	Secret    *struct{ SecretName string }
	Image     *struct{ Reference string }
}

func (c cluster) workload(t *testing.T, namespace, name string) workload {
	t.Helper()
	spec := c.kubectl(t, "get", "-n", namespace, name, "-o", "jsonpath={.spec.template.spec}")
	return workload{c, namespace, decode[podSpec](t, spec)}
}

// kustomize applies a directory of deploy/kustomize and returns its DaemonSet.
func (c cluster) kustomize(t *testing.T, overlay string) workload {
	t.Helper()
	c.apply(t, c.kubectl(t, "kustomize", fluentbit.Repo(t, "deploy/kustomize/"+overlay)))
	return c.workload(t, "fluent-bit-klog", "daemonset/fluent-bit")
}

// A pod is a workload's Fluent Bit, running as a plain process.
type pod struct {
	*fluentbit.Process
	address string // of its HTTP server
}

// start does a kubelet's work without containers: a volume becomes a directory,
// and its mount path is replaced in arguments and configs. sink is a loopback address.
func (w workload) start(t *testing.T, host fluentbit.Host, n node, sink string, env ...string) pod {
	t.Helper()
	volumes := map[string]string{}
	for _, volume := range w.spec.Volumes {
		volumes[volume.Name] = t.TempDir()
		if volume.HostPath != nil {
			volumes[volume.Name] = n.path(volume.HostPath.Path)
			must(t, os.MkdirAll(volumes[volume.Name], 0o755))
		}
	}
	klogctl := fluentbit.Repo(t, "dist/klogctl")
	for _, init := range w.spec.InitContainers {
		run(t, exec.Command(klogctl, replaceAll(init.paths(volumes, t.TempDir()), init.Args)...))
	}

	main, etc := w.spec.Containers[0], t.TempDir()
	write(t, filepath.Join(etc, "parsers.conf"), "[PARSER]\n    Name json\n    Format json\n")
	paths := main.paths(volumes, etc)
	p := pod{address: freeAddress(t)}
	for _, volume := range w.spec.Volumes {
		if volume.Image != nil {
			run(t, exec.Command(klogctl, "install", volumes[volume.Name]))
		}
		for name, text := range w.files(t, volume) {
			write(t, filepath.Join(volumes[volume.Name], name), w.localize(t, paths.Replace(text), n, p.address))
		}
	}
	p.Process = host.Start(t, etc, append(replaceAll(paths, w.environment(t, sink)), env...), replaceAll(paths, main.Args)...)
	return p
}

// paths maps the container's paths to the test's. etc stands for the image's own files.
func (c containerSpec) paths(volumes map[string]string, etc string) *strings.Replacer {
	mounts := map[string]string{"/fluent-bit/etc": etc}
	for _, mount := range c.VolumeMounts {
		mounts[filepath.Clean(mount.MountPath)] = volumes[mount.Name]
	}
	var pairs []string
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(mounts))) { // Inner mounts first.
		pairs = append(pairs, path, mounts[path])
	}
	return strings.NewReplacer(pairs...)
}

func replaceAll(replacer *strings.Replacer, texts []string) []string {
	var replaced []string
	for _, text := range texts {
		replaced = append(replaced, replacer.Replace(text))
	}
	return replaced
}

func (w workload) files(t *testing.T, volume volumeSpec) map[string]string {
	t.Helper()
	files := map[string]string{}
	switch {
	case volume.ConfigMap != nil:
		return w.configMap(t, volume.ConfigMap.Name)
	case volume.Secret != nil:
		secret := w.cluster.kubectl(t, "get", "-n", w.namespace, "secret", volume.Secret.SecretName, "-o", "jsonpath={.data}")
		for name, data := range decode[map[string][]byte](t, secret) {
			files[name] = string(data)
		}
	}
	return files
}

func (w workload) configMap(t *testing.T, name string) map[string]string {
	t.Helper()
	return decode[map[string]string](t, w.cluster.kubectl(t, "get", "-n", w.namespace, "configmap", name, "-o", "jsonpath={.data}"))
}

// environment ends with the test's own sink, which overrides the manifest's.
func (w workload) environment(t *testing.T, sink string) []string {
	t.Helper()
	var env []string
	for _, source := range w.spec.Containers[0].EnvFrom {
		if source.ConfigMapRef != nil {
			for name, value := range w.configMap(t, source.ConfigMapRef.Name) {
				env = append(env, name+"="+value)
			}
		}
	}
	for _, variable := range w.spec.Containers[0].Env {
		switch variable.Name {
		case "NODE_NAME":
			variable.Value = nodeName
		case "POD_NAMESPACE":
			variable.Value = w.namespace
		}
		env = append(env, variable.Name+"="+variable.Value)
	}
	_, port, _ := net.SplitHostPort(sink) // A workload without a sink needs no port.
	return append(env, "SINK_HOST=127.0.0.1", "SINK_PORT="+port, "SINK_TLS=off", "HOSTNAME="+samplePod)
}

// setting matches a line of a classic or a YAML config: what leads it, the
// separator, and the value.
func setting(name, value string) *regexp.Regexp {
	return regexp.MustCompile(`(?im)^([ -]*)` + name + `(:? +)(` + value + `)$`)
}

// localize confines a config to loopback and to the node's directory. The
// kubernetes filter gets the pod's own account, so the manifest's RBAC is tested too.
func (w workload) localize(t *testing.T, config string, n node, address string) string {
	t.Helper()
	for _, host := range setting("host", ".*").FindAllStringSubmatch(config, -1) {
		if host[3] != "${SINK_HOST}" {
			t.Fatalf("the test cannot point %q at its own server", host[0])
		}
	}
	listen := setting("http_listen", ".*")
	if setting("http_server", ".*").MatchString(config) && !listen.MatchString(config) {
		t.Fatal("the config has an HTTP server with no address for the test to replace")
	}
	_, port, _ := net.SplitHostPort(address)
	config = listen.ReplaceAllString(config, "${1}http_listen${2}127.0.0.1")
	config = setting("http_port", ".*").ReplaceAllString(config, "${1}http_port${2}"+port)

	// The test writes the journal before Fluent Bit starts.
	config = setting("read_from_tail", ".*").ReplaceAllString(config, "${1}read_from_tail${2}off")
	config = extend(config, "systemd", map[string]string{"path": n.journal()})

	if !setting("name", `.*kubernetes\W*`).MatchString(config) {
		return config
	}
	token := filepath.Join(t.TempDir(), "token")
	write(t, token, w.cluster.kubectl(t, "create", "token", "-n", w.namespace, w.spec.ServiceAccountName))
	config = extend(config, "kubernetes", map[string]string{
		"kube_url":        w.cluster.url,
		"kube_ca_file":    w.cluster.ca,
		"kube_token_file": token,
		"kube_tag_prefix": "kube" + strings.ReplaceAll(n.path("/var/log/containers"), "/", ".") + ".",
	})
	if !strings.Contains(config, w.cluster.url) {
		t.Fatal("the test cannot point the kubernetes filter at its own API server")
	}
	return config
}

// extend adds settings to each instance of a plugin.
func extend(config, plugin string, settings map[string]string) string {
	name := setting("name", plugin)
	return name.ReplaceAllStringFunc(config, func(line string) string {
		parts := name.FindStringSubmatch(line)
		for key, value := range settings {
			line += fmt.Sprintf("\n%*s%s%s%s", len(parts[1]), "", key, parts[2], value)
		}
		return line
	})
}

// awaitCount waits for a store to hold enough, for as long as the count grows.
func (p pod) awaitCount(want int, count func() int) {
	for got := count(); got < want; {
		before := got
		p.Await(fmt.Sprintf("more than %d of %d records", got, want), func() bool {
			time.Sleep(500 * time.Millisecond) // Each count makes the store write a segment.
			got = count()
			return got > before
		})
	}
}

// stop ends Fluent Bit, which must have logged no error and retried nothing.
func (p pod) stop(t *testing.T) {
	t.Helper()
	p.Stop()
	for _, line := range lines(p.Stderr()) {
		if strings.Contains(line, "[error]") || strings.Contains(line, "failed to flush") {
			t.Errorf("Fluent Bit logged: %.500s", line)
		}
	}
}
