//go:build sinks

package dist

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

func TestImage(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("SKIPPED: running the image with buildah needs root")
	}
	dir, storage := clone(t), t.TempDir()
	command := []string{"buildah", "--root", storage + "/root", "--runroot", storage + "/run", "--storage-driver", "vfs"}
	buildah := func(args ...string) string {
		return strings.TrimSpace(run(t, dir, slices.Concat(command, args)...))
	}
	const image = "localhost/fluent-bit-klog:" + version
	for range 2 { // A second build must replace the first, not add to it.
		run(t, dir, "make", "image", "VERSION="+version, "BUILDAH="+strings.Join(command, " "))
	}

	var index struct {
		Manifests []struct {
			Platform struct{ OS, Architecture string }
		}
	}
	if err := json.Unmarshal([]byte(buildah("manifest", "inspect", image)), &index); err != nil {
		t.Fatal(err)
	}
	var built []string
	for _, manifest := range index.Manifests {
		built = append(built, manifest.Platform.OS+"/"+manifest.Platform.Architecture)
	}
	if !slices.Equal(built, []string{"linux/amd64", "linux/arm64"}) {
		t.Fatalf("the platforms are %q", built)
	}

	// An image volume shows the image's root.
	for _, arch := range []string{"amd64", "arm64"} {
		root := buildah("mount", buildah("from", "--pull-never", "--name", arch, "--arch", arch, image))
		for _, name := range []string{"flb-filter_klog.so", "out_klog_forward.so", "klogctl", "klog-multiline.conf", "LICENSE"} {
			if !bytes.Equal(read(t, root, name), read(t, dir, "dist/linux-"+arch, name)) {
				t.Errorf("%s in the %s image is not the one built for it", name, arch)
			}
		}
	}

	// An init container runs the entry point, as the image's user, with an emptyDir.
	config := buildah("inspect", "--format", "{{.OCIv1.Config.User}} {{.OCIv1.Config.Entrypoint}}", "amd64")
	if config != "65532:65532 [/klogctl]" {
		t.Errorf("the user and the entry point are %s", config)
	}
	emptyDir := t.TempDir()
	for _, path := range []string{emptyDir, filepath.Dir(emptyDir)} {
		if err := os.Chmod(path, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	buildah("run", "--isolation", "chroot", "--volume", emptyDir+":/fluent-bit/klog", "amd64", "/klogctl", "install", "/fluent-bit/klog")
	for _, name := range []string{"flb-filter_klog.so", "out_klog_forward.so", "klog-multiline.conf"} {
		// Fluent Bit runs as another user, without the capability to override permissions.
		if info, err := os.Stat(filepath.Join(emptyDir, name)); err != nil || info.Mode()&0o004 == 0 {
			t.Errorf("%s is not readable by all: %v", name, err)
		}
	}
	fluentbit.Each(t, func(t *testing.T, host fluentbit.Host) {
		runSample(t, host, filepath.Join(dir, "test/logs"), "-e", filepath.Join(emptyDir, "flb-filter_klog.so"), "-c", filepath.Join(dir, "build/sample.conf"))
	})
}
