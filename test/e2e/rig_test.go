package e2e_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

// rig is a folder in which a test configures, starts and restarts Fluent Bit.
// Paths in configurations are relative to it.
type rig struct {
	*fluentbit.Process // the latest one started

	t      *testing.T
	host   fluentbit.Host
	dir    string
	config string   // the file's name
	plugin string   // the library to load, or ""
	env    []string // added to Fluent Bit's environment
	port   int      // of its HTTP server, if that is on

	outputs map[string]*outputFile // by tag
}

// onEachHost runs test in parallel on every host.
func onEachHost(t *testing.T, test func(t *testing.T, r *rig)) {
	t.Helper()
	t.Parallel()
	fluentbit.Each(t, func(t *testing.T, host fluentbit.Host) {
		t.Parallel()
		test(t, newRig(t, host))
	})
}

func newRig(t *testing.T, host fluentbit.Host) *rig {
	t.Helper()
	// A socket's path is limited to about 100 bytes, which t.TempDir can pass.
	dir, err := os.MkdirTemp(buildDir, "") //nolint:usetesting // see above
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	r := &rig{t: t, host: host, dir: dir, plugin: releaseBuild.library(t).Filter, outputs: map[string]*outputFile{}}
	must(t, os.Mkdir(r.path("out"), 0o700))
	return r
}

// another returns a second rig on the same host.
func (r *rig) another() *rig { return newRig(r.t, r.host) }

// withoutPlugin returns a rig for the comparison with a plain Fluent Bit. Its
// configurations leave out the klog filter.
func (r *rig) withoutPlugin() *rig {
	plain := r.another()
	plain.plugin = ""
	return plain
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) write(name, content string) {
	r.t.Helper()
	must(r.t, os.WriteFile(r.path(name), []byte(content), 0o600))
}

func (r *rig) read(name string) string {
	r.t.Helper()
	data, err := os.ReadFile(r.path(name))
	must(r.t, err)
	return string(data)
}

func (r *rig) appendLines(name string, lines ...string) {
	r.t.Helper()
	file, err := os.OpenFile(r.path(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(r.t, err)
	defer file.Close()
	_, err = file.WriteString(strings.Join(lines, "\n") + "\n")
	must(r.t, err)
}

// section returns a section of a classic configuration.
func section(name string, settings ...string) string {
	return "[" + name + "]\n    " + strings.Join(settings, "\n    ") + "\n"
}

func service(settings ...string) string {
	return section("SERVICE", append([]string{"Flush 0.1", "Grace 30"}, settings...)...)
}

func tail(path, tag string, settings ...string) string {
	return section("INPUT", append([]string{"Name tail", "Path " + path, "Tag " + tag, "Read_From_Head On"}, settings...)...)
}

// klog returns the filter's section, for all tags.
func klog(settings ...string) string {
	return section("FILTER", append([]string{"Name klog", "Match *"}, settings...)...)
}

var (
	// socketInput takes what rig.send sends.
	socketInput = section("INPUT", "Name forward", "Unix_Path in.sock", "Buffer_Max_Size 128M")
	// fileOutput writes chunks as they are, for rig.next.
	fileOutput = section("OUTPUT", "Name file", "Match *", "Path out", "Format msgpack", "Workers 1")
)

// configure writes a classic configuration.
func (r *rig) configure(sections ...string) {
	if r.plugin == "" {
		sections = slices.DeleteFunc(slices.Clone(sections), func(s string) bool { return strings.Contains(s, "Name klog\n") })
	}
	r.config = "test.conf"
	r.write(r.config, strings.Join(sections, "\n"))
}

// configureFilters puts filters between socketInput and fileOutput.
func (r *rig) configureFilters(filters ...string) {
	r.configure(slices.Concat([]string{service(), socketInput}, filters, []string{fileOutput})...)
}

func (r *rig) configureYAML(text string) {
	r.config = "test.yaml"
	r.write(r.config, text)
}

func (r *rig) arguments(more []string) []string {
	if r.plugin != "" {
		more = append(more, "-e", r.plugin)
	}
	return append(more, "-c", r.config)
}

func (r *rig) start(args ...string) {
	r.t.Helper()
	r.Process = r.host.Start(r.t, r.dir, r.env, r.arguments(args)...)
}

// startWithMounts runs a shell script and then Fluent Bit in a mount namespace
// of their own. It skips the test on a machine that does not allow that.
func (r *rig) startWithMounts(script string) {
	r.t.Helper()
	shell := []string{"--map-root-user", "--mount", "sh", "-ec"}
	if out, err := exec.Command("unshare", append(shell, `mount -t tmpfs none "$0"`, r.dir)...).CombinedOutput(); err != nil {
		r.t.Skipf("SKIPPED: cannot mount a tmpfs in a private namespace: %v: %s", err, out)
	}
	r.Process = fluentbit.Host{Path: "unshare"}.Start(r.t, r.dir, r.env,
		slices.Concat(shell, []string{script + `; exec "$0" "$@"`, r.host.Path}, r.arguments(nil))...)
}

func (r *rig) kill() {
	r.t.Helper()
	r.Signal(syscall.SIGKILL)
	r.Wait()
}

func (r *rig) logged(text string) int { return strings.Count(r.Stderr(), text) }

func (r *rig) awaitLog(text string) {
	r.t.Helper()
	r.Await(fmt.Sprintf("%q in the log", text), func() bool { return r.logged(text) > 0 })
}

// expectRefusal expects start-up to fail, with each of texts in the log.
func (r *rig) expectRefusal(texts ...string) {
	r.t.Helper()
	if state := r.Wait(); !state.Exited() || state.Success() {
		r.t.Errorf("Fluent Bit ended with %v, want an error status", state)
	}
	for _, text := range texts {
		if r.logged(text) == 0 {
			r.t.Errorf("the log lacks %q", text)
		}
	}
}

// hotReload is the flag that makes SIGHUP reload.
const hotReload = "--enable-hot-reload"

// reload returns once the old pipeline has gone. What is sent next waits for the new one.
func (r *rig) reload() {
	r.t.Helper()
	r.hangUp("[reload] start everything")
}

// hangUp sends SIGHUP and waits for outcome to be logged once more.
func (r *rig) hangUp(outcome string) {
	r.t.Helper()
	// Fluent Bit turns a signal away until some time after it has logged the last reload.
	const busy = "reloading in progress"
	before, turnedAway := r.logged(outcome), r.logged(busy)
	r.Signal(syscall.SIGHUP)
	r.Await(outcome, func() bool {
		if n := r.logged(busy); n > turnedAway {
			turnedAway = n
			r.Signal(syscall.SIGHUP)
		}
		return r.logged(outcome) > before
	})
}

var portsTaken sync.Map

// freePort returns a loopback port that no other test of this run has.
func freePort(t *testing.T) int {
	t.Helper()
	for {
		port := fluentbit.FreePort(t)
		if _, taken := portsTaken.LoadOrStore(port, true); !taken {
			return port
		}
	}
}
