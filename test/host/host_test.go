// Package host_test loads the built library with dlopen in a small stand-in for
// Fluent Bit. It needs only a C compiler, so it always runs.
package host_test

import (
	"bytes"
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

var (
	buildDir string
	release  fluentbit.Library
)

func TestMain(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "klog-host"); err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(buildDir)
	if release, err = fluentbit.BuildLibrary(buildDir, nil); err != nil {
		log.Panic(err)
	}
	m.Run()
}

// compile returns the path of the stand-in, built with flags.
func compile(t *testing.T, flags ...string) string {
	t.Helper()
	path := filepath.Join(buildDir, "host"+strings.Join(flags, ""))
	if _, err := os.Stat(path); err == nil {
		return path
	}
	// Read here, the source counts for go test's cache.
	source, err := os.ReadFile("testdata/host.c")
	if err != nil {
		t.Fatal(err)
	}
	cc := strings.Fields(cmp.Or(os.Getenv("CC"), "gcc"))
	build := exec.Command(cc[0], slices.Concat(cc[1:], flags, []string{"-o", path, "-x", "c", "-", "-ldl"})...)
	build.Stdin = bytes.NewReader(source)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("compiling the host: %v\n%s", err, out)
	}
	return path
}

// exporting makes the stand-in's functions visible to the library, as Fluent Bit's are.
const exporting = "-rdynamic"

type outcome struct {
	chunk  []byte
	log    string
	status int
}

func call(t *testing.T, host string, library fluentbit.Library, chunk []byte, options ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(host, append([]string{library.Filter, "kube.test"}, options...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(chunk), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return outcome{stdout.Bytes(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (o outcome) expect(t *testing.T, status int, logged ...string) {
	t.Helper()
	if o.status != status {
		t.Fatalf("the status is %d, want %d. The log:\n%s", o.status, status, o.log)
	}
	for _, text := range logged {
		if !strings.Contains(o.log, text) {
			t.Errorf("the log lacks %q:\n%s", text, o.log)
		}
	}
}

func (o outcome) expectUntouched(t *testing.T, chunk []byte, logged ...string) {
	t.Helper()
	o.expect(t, 0, append(logged, "\nuntouched\n")...)
	if !bytes.Equal(o.chunk, chunk) {
		t.Error("the chunk has changed")
	}
}

func (o outcome) events(t *testing.T) []fluentbit.Event {
	t.Helper()
	o.expect(t, 0, "\nmodified\n")
	events, _, err := fluentbit.Decode(o.chunk)
	if err != nil {
		t.Fatal(err)
	}
	return events
}

func chunkOf(t *testing.T, lines ...string) []byte {
	t.Helper()
	return fluentbit.Encode(t, fluentbit.Lines(lines...)...)
}

func TestSample(t *testing.T) {
	for _, size := range []string{"88", "80"} {
		t.Run("registration of "+size+" bytes", func(t *testing.T) {
			got := call(t, compile(t, exporting, "-DREGISTRATION_SIZE="+size), release, chunkOf(t, fluentbit.Sample(t)...))
			fluentbit.CheckSample(t, got.events(t))
			got.expect(t, 0, "log 3: [filter:klog:klog.0] fluent-bit-klog ",
				"metric fluentbit_filter_klog_records_total klog.0 info = 25\n",
				"metric fluentbit_filter_klog_leader_losses_total klog.0 kube-system/kube-controller-manager apiserver_timeout  = 1\n") // no pod_namespace
		})
	}
}

func TestChunkWithoutKlogIsUntouched(t *testing.T) {
	for _, chunk := range [][]byte{chunkOf(t, fluentbit.ReadLines(t, "test/logs/1.34-text/etcd.log")...), nil} {
		got := call(t, compile(t, exporting), release, chunk)
		got.expectUntouched(t, chunk)
		if strings.Contains(got.log, "log 2:") {
			t.Errorf("there is a warning:\n%s", got.log)
		}
	}
}

func TestDamagedChunkPassesWithAWarning(t *testing.T) {
	whole := chunkOf(t, fluentbit.Sample(t)...)
	for name, chunk := range map[string][]byte{
		"cut short":       whole[:len(whole)-5],
		"an illegal byte": append(slices.Clone(whole), 0xc1),
		"a false length":  append(slices.Clone(whole), 0x92, 0x00, 0xdf, 0xff, 0xff, 0xff, 0xff),
	} {
		t.Run(name, func(t *testing.T) {
			call(t, compile(t, exporting), release, chunk).expectUntouched(t, chunk,
				"log 2: [filter:klog:klog.0] a chunk passes untouched: ", "faults_total klog.0 unreadable_chunk = 1\n")
		})
	}
}

func TestOptionsReachTheFilter(t *testing.T) {
	got := call(t, compile(t, exporting), release, chunkOf(t, fluentbit.Sample(t)[0]), "Keep_Original=Off", "prefix=k_", "active=true")
	if record := got.events(t)[0].Body; record["log"] != nil || record.Text("k_severity") != "info" {
		t.Errorf("got %v", record)
	}
}

func TestBadOptionsStopStartUp(t *testing.T) {
	for option, message := range map[string]string{
		"keep_orignal=off": `unknown option "keep_orignal"; did you mean "keep_original"?`,
		"leader=maybe":     `option leader cannot be "maybe": use klog, all or off`,
		"max_fields=%s%n":  `option max_fields cannot be "%s%n"`,
		"key":              `option key cannot be ""`,
		"state_file=" + filepath.Join(t.TempDir(), "missing", "state"): "option state_file: cannot write",
	} {
		call(t, compile(t, exporting), release, nil, option).expect(t, 1, "log 1: [filter:klog:klog.0] "+message)
	}
}

func TestUnrecognisedHostsAreRefused(t *testing.T) {
	for difference, flags := range map[string][]string{
		"it does not export its filter functions":     nil,
		"its filter interface has an unknown size":    {exporting, "-DREGISTRATION_SIZE=96"},
		"a filter's plugin is not where it should be": {exporting, "-DEXTRA_WORD"},
	} {
		call(t, compile(t, flags...), release, nil).expect(t, 1, "this Fluent Bit is not recognised: "+difference, "klog_forward")
	}
}

func TestOutputLargerThanTheFirstBuffer(t *testing.T) {
	// Short lines under a long prefix grow the most. Each invalid byte triples, too.
	const count, leastGrowth = 5000, 10
	prefix := strings.Repeat("p", 64)
	lines := []string{"I0101 00:00:00.000000 1 leaderelection.go:1] successfully acquired lease a/b"}
	for i := range count {
		lines = append(lines, fmt.Sprintf("I0101 00:00:00.000000 1 d/a.go:%d] \xff", i))
	}
	chunk := chunkOf(t, lines...)
	got := call(t, compile(t, exporting), release, chunk, "prefix="+prefix)
	events := got.events(t)
	if len(events) != len(lines) || len(got.chunk) < leastGrowth*len(chunk) {
		t.Fatalf("%d records in %d bytes became %d in %d", len(lines), len(chunk), len(events), len(got.chunk))
	}
	for i, e := range events[1:] {
		if e.Body.Text("log") != lines[i+1] || e.Body.Text(prefix+"source_line") != fmt.Sprint(i) {
			t.Fatalf("record %d is %v", i, e.Body)
		}
	}
}

func TestOnlyTheTestBuildHasTheFaultHook(t *testing.T) {
	faulty, err := fluentbit.BuildLibrary(t.TempDir(), nil, "-tags", "faultinject")
	if err != nil {
		t.Fatal(err)
	}
	host := compile(t, exporting)
	for _, message := range []string{"injected fault: panic", "injected fault: nil dereference"} {
		chunk := chunkOf(t, "I0101 00:00:00.000000 1 a.go:1] "+message)
		call(t, host, faulty, chunk).expectUntouched(t, chunk, "a chunk passes untouched: panic: ", "faults_total klog.0 panic = 1\n")
		if got := call(t, host, release, chunk).events(t)[0].Body.Text("message"); got != message {
			t.Errorf("the release build gives the message %q", got)
		}
	}
	for library, want := range map[fluentbit.Library]bool{release: false, faulty: true} {
		code, err := os.ReadFile(library.Filter)
		if err != nil {
			t.Fatal(err)
		}
		if got := bytes.Contains(code, []byte("injected fault")); got != want {
			t.Errorf("%s has the hook's text: %t", library.Filter, got)
		}
	}
}
