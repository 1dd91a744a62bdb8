package e2e_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

func klogForward(address string, settings ...string) string {
	return section("OUTPUT", append([]string{"Name klog_forward", "Match *", "address " + address, "Workers 1", "Retry_Limit no_limits"}, settings...)...)
}

// quickRetries has the shortest waits that Fluent Bit's scheduler allows.
var quickRetries = service("scheduler.base 1", "scheduler.cap 2")

// forwardPair makes r a sender, and returns a plain Fluent Bit that receives. Neither is started.
func (r *rig) forwardPair(network string, b build, settings ...string) (receiver *rig) {
	receiver = r.withoutPlugin()
	address, input := "unix://"+receiver.path("receiver.sock"), section("INPUT", "Name forward", "Unix_Path receiver.sock")
	if network == "tcp" {
		port := freePort(r.t)
		address, input = fmt.Sprint("127.0.0.1:", port), section("INPUT", "Name forward", "Listen 127.0.0.1", fmt.Sprint("Port ", port))
	}
	receiver.configure(service(), input, fileOutput)
	r.plugin = b.library(r.t).Forward
	r.configure(quickRetries, socketInput, klogForward(address, settings...))
	return receiver
}

func onEachNetwork(t *testing.T, test func(t *testing.T, r *rig, network string)) {
	t.Helper()
	t.Parallel()
	for _, network := range []string{"tcp", "unix"} {
		t.Run(network, func(t *testing.T) {
			onEachHost(t, func(t *testing.T, r *rig) { test(t, r, network) })
		})
	}
}

func TestForwardGivesTheFiltersFields(t *testing.T) {
	onEachNetwork(t, func(t *testing.T, r *rig, network string) {
		options := []string{"Prefix k_", "omit klog_pid, source_dir", "use_klog_time on"}
		filter := r.another()
		filter.configureFilters(klog(options...))
		filter.start()
		receiver := r.forwardPair(network, releaseBuild, options...)
		receiver.start()
		receiver.awaitLog("listening on")
		r.start()

		logs := realLogs(t, "")
		for _, log := range logs {
			events := fluentbit.Lines(log.lines...)
			events[0].Metadata = fluentbit.Record{"kept": "yes"}
			r.send(log.name, events...)
			filter.send(log.name, events...)
		}
		for _, log := range logs {
			got, want := receiver.next(log.name, len(log.lines)), filter.next(log.name, len(log.lines))
			expectSameBodies(t, log.name, got, want)
			expect(t, got[0].Metadata, fields{"kept": "yes"})
			for i := range got {
				if !got[i].Time.Equal(want[i].Time) {
					t.Fatalf("%s, record %d: the time is %v, want %v", log.name, i+1, got[i].Time, want[i].Time)
				}
			}
		}
		r.Stop()
		receiver.finish()
	})
}

// The receiver is frozen for one chunk, killed, and down for some more.
// Retries come in any order, and each chunk is in the middle of an election.
func TestForwardSurvivesAKilledReceiver(t *testing.T) {
	onEachNetwork(t, func(t *testing.T, r *rig, network string) {
		filter := r.another()
		filter.configureFilters(klog())
		filter.start()
		receiver := r.forwardPair(network, releaseBuild, "timeout 1m")
		receiver.start()
		r.start()

		const perChunk = 200
		var want []fluentbit.Event
		chunks := 0
		sendChunk := func() {
			var events []fluentbit.Event
			for i := range perChunk {
				message := working
				if i == perChunk/2 {
					message = []string{attempt, acquired, lost}[chunks%3]
				}
				events = append(events, fluentbit.Event{Time: logStart, Body: fluentbit.Record{"n": len(want) + i, "log": logLine(1, chunks, message)}})
			}
			chunks++
			r.send("a", events...)
			want = append(want, filter.pass("a", events...)...)
		}
		got := map[string]fluentbit.Event{}
		receiveAll := func() {
			for len(got) < len(want) {
				e := receiver.next("a", 1)[0]
				got[e.Body.Text("n")] = e
			}
		}

		sendChunk()
		receiveAll()
		for range scale(1, 10) {
			retries := r.logged("failed to flush chunk")
			receiver.Signal(syscall.SIGSTOP)
			sendChunk()
			receiver.kill()
			for range 3 {
				sendChunk()
			}
			r.Await("a retry", func() bool { return r.logged("failed to flush chunk") > retries })
			receiver.start()
			sendChunk()
			receiveAll()
		}
		inOrder := make([]fluentbit.Event, len(want))
		for n := range inOrder {
			inOrder[n] = got[fmt.Sprint(n)]
		}
		expectSameBodies(t, "the records received", inOrder, want)
		r.awaitLog("[output:klog_forward] asking for a retry: ")
		r.Stop()
		receiver.finish()
	})
}

func TestForwardKeepsTheChunksThatFit(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		// A line of 50,000 bytes takes a little over twice that once it is enriched.
		const waiting, fitting, enrichedBytes = 20, 10, 108_000
		receiver := r.forwardPair("unix", releaseBuild, fmt.Sprint("max_pending_bytes ", fitting*enrichedBytes))
		r.start()
		for n := range waiting {
			r.send(fmt.Sprint("tag", n), fluentbit.Lines(logLine(1, 0, acquired), logLine(1, 1, "demo.go:1] "+strings.Repeat("x", 50_000)))...)
		}
		r.Await("the retries", func() bool { return r.logged("failed to flush chunk") >= 3*waiting })
		receiver.start()
		kept := 0
		for n := range waiting {
			record := receiver.next(fmt.Sprint("tag", n), 2)[1].Body
			expect(t, record, fields{"severity": "info"})
			if record.Text("leader_state") == "leader" {
				kept++
			}
		}
		if kept != fitting {
			t.Errorf("%d chunks kept their leader fields, want %d", kept, fitting)
		}
		r.Stop()
		receiver.finish()
	})
}

func TestForwardContainsFaultsAndKeepsStateOverAReload(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		receiver := r.forwardPair("unix", faultBuild)
		receiver.start()
		r.start(hotReload)
		pass := func(second int, message string) fluentbit.Record {
			r.send("a", fluentbit.Lines(logLine(1, second, message))...)
			return receiver.next("a", 1)[0].Body
		}
		pass(0, acquired)
		r.reload()
		for _, fault := range faults {
			expect(t, pass(1, fault), fields{"log": logLine(1, 1, fault), "severity": ""})
		}
		expect(t, pass(2, working), fields{"leader_state": "leader"})
		r.Stop()
	})
}

func TestForwardBesideTheFilter(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		receiver := r.forwardPair("unix", releaseBuild, "prefix sent_")
		r.appendLines(r.config, section("FILTER", "Name klog", "Match a"))
		receiver.start()
		r.start("-e", releaseBuild.library(t).Filter)
		for tag, want := range map[string]fields{"a": {"severity": "info", "sent_severity": ""}, "b": {"severity": "", "sent_severity": "info"}} {
			r.send(tag, fluentbit.Lines(logLine(1, 0, working))...)
			expect(t, receiver.next(tag, 1)[0].Body, want)
		}
		r.Stop()
	})
}

func TestForwardStartUpErrors(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		r.plugin = releaseBuild.library(t).Forward
		for output, message := range (fields{
			section("OUTPUT", "Name klog_forward", "Match *"): `option address cannot be "": use HOST:PORT or unix:///PATH`,
			klogForward("unix://a.sock", "leader maybe"):      `option leader cannot be "maybe"`,
		}) {
			r.configure(service(), socketInput, output)
			r.start()
			r.expectRefusal(message)
		}
	})
}
