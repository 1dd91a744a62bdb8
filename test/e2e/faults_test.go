package e2e_test

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

var faults = []string{"a.go:1] injected fault: nil dereference", "a.go:1] injected fault: panic"}

// provokeFaults expects each faulting chunk to pass whole, and the next to be filtered.
func (r *rig) provokeFaults() {
	r.t.Helper()
	for _, fault := range faults {
		before, line := logLine(1, 0, working), logLine(1, 0, fault)
		r.send("a", fluentbit.Lines(before, line)...)
		for i, e := range r.next("a", 2) {
			if len(e.Body) != 1 || e.Body.Text("log") != []string{before, line}[i] {
				r.t.Errorf("a record of a faulting chunk came out as %v", e.Body)
			}
		}
	}
	expect(r.t, r.passLines("a", logLine(1, 0, working)), fields{"message": "Syncing"})
}

// disturbances each make Fluent Bit put its signal handlers over Go's.
var disturbances = map[string]struct {
	flags []string
	cause func(r *rig)
}{
	"nothing":    {nil, func(*rig) {}},
	"hot reload": {[]string{hotReload}, (*rig).reload},
	"failed reload": {[]string{hotReload}, func(r *rig) {
		r.appendLines(r.config, section("FILTER", "Name no_such_filter", "Match *"))
		r.hangUp("Reloading is halted")
	}},
	"SIGHUP": {nil, func(r *rig) { r.hangUp("hot reloading is not enabled") }},
	"SIGCONT": {nil, func(r *rig) {
		r.Signal(syscall.SIGCONT)
		r.Await("the dump", func() bool { return strings.Contains(r.Stdout()+r.Stderr(), "Fluent Bit Dump") })
	}},
}

// afterEachDisturbance runs test on a Fluent Bit that has the fault hook and is past its first chunk.
func afterEachDisturbance(t *testing.T, configure func(r *rig), test func(t *testing.T, r *rig)) {
	t.Helper()
	t.Parallel()
	for name, disturbance := range disturbances {
		t.Run(name, func(t *testing.T) {
			onEachHost(t, func(t *testing.T, r *rig) {
				r.plugin = faultBuild.library(t).Filter
				configure(r)
				r.start(disturbance.flags...)
				r.passLines("a", logLine(1, 0, working))
				disturbance.cause(r)
				test(t, r)
			})
		})
	}
}

func TestFaultsAreContained(t *testing.T) {
	afterEachDisturbance(t, func(r *rig) {
		r.configure(r.serviceWithMetrics(), socketInput, klog(), fileOutput)
	}, func(t *testing.T, r *rig) {
		const rounds, quietPeriod = 3, 10 * time.Second
		start := time.Now()
		for range rounds {
			r.provokeFaults()
		}
		mostWarnings := 1 + int(time.Since(start)/quietPeriod)
		r.awaitMetrics(series{`faults_total{name="klog.0",kind="panic"}`: float64(rounds * len(faults))})
		r.finish()
		if n := r.logged("a chunk passes untouched: panic: "); n > mostWarnings || r.logged("nil pointer dereference") == 0 {
			t.Errorf("%d warnings, want 1 to %d, and the nil dereference among them", n, mostWarnings)
		}
	})
}

func TestFaultsAreContainedInProcessors(t *testing.T) {
	t.Parallel()
	for _, place := range []string{"input processor", "output processor"} {
		t.Run(place, func(t *testing.T) {
			onEachHost(t, func(t *testing.T, r *rig) {
				r.plugin = faultBuild.library(t).Filter
				r.configureYAML(strings.Replace(yamlPlaces[place](), "in.sock", "in.sock\n      threaded: true", 1))
				r.start(hotReload)
				r.provokeFaults()
				r.reload()
				r.provokeFaults()
				r.finish()
			})
		})
	}
}

func TestCrashInCReachesTheHostsHandler(t *testing.T) {
	afterEachDisturbance(t, func(r *rig) {
		r.write("crash.lua", `
			local ffi = require("ffi")
			ffi.cdef("size_t strlen(const char *)")
			function crash() return ffi.C.strlen(nil), 0, 0 end`)
		r.configureFilters(klog(), section("FILTER", "Name lua", "Match crash", "Script crash.lua", "Call crash"), tail("crash.log", "crash"))
		r.write("crash.log", "")
	}, func(t *testing.T, r *rig) {
		r.provokeFaults()
		r.appendLines("crash.log", logLine(1, 0, working))
		status := r.Wait().Sys().(syscall.WaitStatus)
		if status.Signal() != syscall.SIGABRT || r.logged("caught signal (SIGSEGV)") != 1 || r.logged("fatal error") > 0 {
			t.Errorf("Fluent Bit's handler did not abort it alone: signal %v, status %d", status.Signal(), status.ExitStatus())
		}
	})
}
