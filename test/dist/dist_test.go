//go:build sinks

// Package dist checks what a user gets: the archives, the image and a fresh
// clone. .ci/install-sinks installs the tools.
package dist

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

// version is stamped on every build here, to be found again in the binaries.
const version = "0.0.0-test"

// clone returns a new clone of the last commit, so that no uncommitted or
// ignored file can make a build pass, and the checkout's dist/ stays as it is.
func clone(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	run(t, dir, "git", "clone", "--quiet", "file://"+fluentbit.Repo(t, "."), ".")
	return dir
}

func TestFreshCloneRunsTheSample(t *testing.T) {
	dir := clone(t)
	run(t, dir, "make")
	checkSample(t, run(t, dir, "dist/klogctl", "enrich", "test/logs/sample.log"))
	fluentbit.Each(t, func(t *testing.T, host fluentbit.Host) {
		runSample(t, host, dir, "-e", "./dist/flb-filter_klog.so", "-c", "fluent-bit.conf")
	})
}

// runSample runs Fluent Bit to its end, checks its records and returns its log.
func runSample(t *testing.T, host fluentbit.Host, dir string, args ...string) string {
	t.Helper()
	p := host.Start(t, dir, nil, args...)
	if state := p.Wait(); !state.Success() {
		t.Fatalf("Fluent Bit ended with %v", state)
	}
	checkSample(t, p.Stdout())
	return p.Stderr()
}

// checkSample checks the records of sample.log, given as JSON lines.
func checkSample(t *testing.T, output string) {
	t.Helper()
	var states []string
	for line := range strings.Lines(output) {
		var record struct {
			Severity string
			State    string `json:"leader_state"`
		}
		if json.Unmarshal([]byte(line), &record) == nil && record.Severity != "" {
			states = append(states, record.State+",")
		}
	}
	want := strings.Repeat(",", 7) + "candidate," + strings.Repeat("leader,", 10) + strings.Repeat("renewal_failing,", 8) + "lost,lost,"
	if got := strings.Join(states, ""); got != want {
		t.Errorf("the states are %s\nwant %s\nin %.1000s", got, want, output)
	}
}

// run runs a command that must succeed, and returns its standard output.
func run(t *testing.T, dir string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}
