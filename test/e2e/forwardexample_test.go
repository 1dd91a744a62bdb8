package e2e_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

// exampleLog is the file that conf/klog-forward.conf tails.
const exampleLog = "test/logs/sample.log"

// configureForwardExample takes conf/klog-forward.conf as it is.
func (r *rig) configureForwardExample() {
	r.t.Helper()
	must(r.t, os.MkdirAll(r.path("test/logs"), 0o700))
	must(r.t, os.Mkdir(r.path("dist"), 0o700))
	r.plugin = releaseBuild.library(r.t).Forward
	r.configure(fluentbit.ReadLines(r.t, "conf/klog-forward.conf")...)
}

func (r *rig) printed() []fluentbit.Event {
	var records []byte
	for line := range strings.Lines(r.Stdout()) {
		if strings.HasPrefix(line, "{") && strings.HasSuffix(line, "\n") {
			records = append(records, line...)
		}
	}
	return fromJSONLines(r.t, records)
}

func TestForwardExample(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		sample := fluentbit.Sample(t)
		r.configureForwardExample()
		r.appendLines(exampleLog, sample[:20]...)
		r.start()
		r.Await("the first records", func() bool { return len(r.printed()) >= 20 })
		// A loop would have brought the first records round again before these.
		r.appendLines(exampleLog, sample[20:]...)
		r.Await("the rest", func() bool { return len(r.printed()) >= len(sample) })
		r.Stop()
		fluentbit.CheckSample(t, r.printed())
	})
}

// A log is written all the while, so a chunk is waiting when the inputs are paused.
func TestForwardExampleLosesNothingToAReloadOrARestart(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		r.configureForwardExample()
		r.write(exampleLog, "")
		r.start(hotReload)
		const perStep = 1000
		seen := map[string]bool{}
		awaitLines := func(n int) {
			r.Await(fmt.Sprint(n, " different lines"), func() bool {
				for _, e := range r.printed() {
					seen[e.Body.Text("log")] = true
				}
				return len(seen) >= n
			})
		}
		restart := func() {
			r.Stop()
			awaitLines(0)
			r.start()
		}
		for i, step := range []func(){r.reload, restart} {
			written := make(chan error, 1)
			go func() { written <- trickle(r.path(exampleLog), numberedLines(i*perStep, perStep)) }()
			awaitLines(i*perStep + 1)
			step()
			must(t, <-written)
			awaitLines((i + 1) * perStep)
		}
	})
}
