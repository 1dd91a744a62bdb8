//go:build node

package node

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

// No image is pulled: each is made from programs on this machine. None is tagged
// `latest`, which the kubelet would always pull.
const (
	ourImage       = "node.test/fluent-bit-klog"
	fluentBitImage = "node.test/fluent-bit"
	busyboxImage   = "node.test/busybox:1"
)

func loadImages(t *testing.T) {
	t.Helper()
	hosts, err := fluentbit.Find()
	must(t, err)
	t.Log("Fluent Bit", hosts[0].Version)
	// Fluent Bit does not link libresolv, but a Go library does.
	libresolv := filepath.Join(filepath.Dir(libraries(t, "/bin/sh", "libc.so")[0]), "libresolv.so.2")
	loadProgram(t, fluentBitImage+":1", hosts[0].Path, []string{"fluent-bit"}, libresolv)

	busybox := tools + "/debian/bin/busybox"
	loadProgram(t, busyboxImage, busybox, []string{"busybox", "sh", "-c"})
	loadProgram(t, "node.test/pause:1", busybox, []string{"busybox", "sleep", "1d"})
	for _, program := range []string{"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"} {
		path, err := exec.LookPath(program)
		must(t, err)
		image := regexp.MustCompile(`image: (\S+)`).FindStringSubmatch(read(t, manifest(program)))[1]
		// ldd calls Kubernetes' programs static, yet they name the loader.
		loadProgram(t, image, path, []string{program}, libraries(t, "/bin/sh", "ld-linux")...)
	}

	loadOurs(t, fluentbit.Repo(t, "."), "current")
	loadOurs(t, *released, "released")
}

// libraries returns those that a program links and whose paths contain part.
func libraries(t *testing.T, program, part string) []string {
	t.Helper()
	out, _ := try("", "ldd", program) // It fails on a static program.
	return slices.DeleteFunc(strings.Fields(out), func(word string) bool {
		return !strings.HasPrefix(word, "/") || !strings.Contains(word, part)
	})
}

// loadProgram gives containerd an image of a program, its libraries and any other files.
func loadProgram(t *testing.T, image, program string, entrypoint []string, files ...string) {
	t.Helper()
	root, dir := t.TempDir(), t.TempDir()
	run(t, "install", "-D", program, root+"/usr/local/bin/"+entrypoint[0])
	for _, file := range append(libraries(t, program, ""), files...) {
		run(t, "install", "-D", file, root+file)
	}
	must(t, os.Chmod(root, 0o755))
	run(t, "tar", "-C", root, "-cf", dir+"/layer.tar", ".")
	write(t, dir+"/config.json", fmt.Sprintf(`{"os": "linux", "architecture": %q,
		"config": {"Env": ["PATH=/usr/local/bin"], "Entrypoint": ["%s"]},
		"rootfs": {"type": "layers", "diff_ids": ["sha256:%x"]}}`,
		runtime.GOARCH, strings.Join(entrypoint, `", "`), sha256.Sum256([]byte(read(t, dir+"/layer.tar")))))
	write(t, dir+"/manifest.json", fmt.Sprintf(`[{"Config": "config.json", "RepoTags": [%q], "Layers": ["layer.tar"]}]`, image))
	run(t, "tar", "-C", dir, "-cf", root+"/image.tar", "manifest.json", "config.json", "layer.tar")
	run(t, "ctr", "-n", "k8s.io", "images", "import", root+"/image.tar")
}

// loadOurs builds a checkout's image from its own Containerfile.
func loadOurs(t *testing.T, checkout, tag string) {
	t.Helper()
	archive := filepath.Join(t.TempDir(), "image.tar")
	run(t, "buildah", "--storage-driver", "vfs", "build", "--pull=never", "--file", checkout+"/build/Containerfile",
		"--tag", "docker-archive:"+archive+":"+ourImage+":"+tag, checkout+"/dist/linux-"+runtime.GOARCH)
	run(t, "ctr", "-n", "k8s.io", "images", "import", archive)
}
