package fluentbit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Module is the import path of this project.
const Module = "github.com/fluentbitklog/fluent-bit-klog"

// Library is a build of the plugin, under the two names that Fluent Bit loads.
type Library struct{ Filter, Forward string }

// BuildLibrary builds the plugin into dir, so that a test depends neither on
// dist/ being fresh nor on its staying put. env and flags are for go build.
func BuildLibrary(dir string, env []string, flags ...string) (Library, error) {
	library := Library{Filter: filepath.Join(dir, "flb-filter_klog.so"), Forward: filepath.Join(dir, "out_klog_forward.so")}
	args := append([]string{"build", "-trimpath", "-buildvcs=false", "-buildmode=c-shared", "-o", library.Filter}, flags...)
	build := exec.Command("go", append(args, Module+"/plugin")...)
	build.Env = append(append(os.Environ(), "CGO_ENABLED=1"), env...)
	if out, err := build.CombinedOutput(); err != nil {
		return Library{}, fmt.Errorf("building the plugin: %w\n%s", err, out)
	}
	return library, os.Symlink(filepath.Base(library.Filter), library.Forward)
}
