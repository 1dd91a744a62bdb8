package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

var noisyPod = container{namespace: "noisy", name: "app"}

// controlPlaneOutput is fileOutput for kube-system's records. It discards all others.
var controlPlaneOutput = strings.Replace(fileOutput, "Match *", "Match *_kube-system_*", 1) + section("OUTPUT", "Name null", "Match *")

// flood sends events in chunks of about the size that tail reads.
func (r *rig) flood(tag string, events []fluentbit.Event) {
	r.t.Helper()
	for chunk := range slices.Chunk(events, 512) {
		r.send(tag, chunk...)
	}
}

func TestAPodCannotUseUpOtherNamespacesSeries(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		r.configure(r.serviceWithMetrics(), socketInput, klog(), fileOutput)
		r.start()
		for n := range 3 {
			var lines []string
			for pid := range 100 {
				lines = append(lines, logLine(pid, 0, about(fmt.Sprint("noisy/lease-", n, "-", pid), attempt)))
			}
			expect(t, r.logs(noisyPod, lines...), fields{"severity": "info", "leader_state": "candidate"})
		}
		r.logs(container{namespace: "ops", name: "operator"}, term("ops/demo", 0, 60)...)
		r.logs(controllerManager, term(controllerLease, 0, 60)...)

		got := r.awaitMetrics(series{
			ofControllerLease("leader_losses_total", `cause="etcd_timeout"`):                               1,
			`leader_losses_total{name="klog.0",pod_namespace="ops",lease="ops/demo",cause="etcd_timeout"}`: 1,
			lastLoss: timestamp(60),
		})
		all := got.sum("over_budget_total")
		if noisy := got.sum("over_budget_total", `pod_namespace="noisy"`); noisy == 0 || noisy != all {
			t.Errorf("over_budget_total is %v, and %v for the noisy namespace", all, noisy)
		}
		if attempts := got.sum("leader_transitions_total", `pod_namespace="noisy"`); attempts != 300 {
			t.Errorf("%v of the noisy namespace's 300 transitions are counted", attempts)
		}
		if warnings := r.logged("noisy"); warnings != 1 {
			t.Errorf("the log names the noisy namespace %d times, want once", warnings)
		}
	})
}

func TestAPodCannotForgeTheControlPlanesLosses(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		r.configure(r.serviceWithMetrics(), socketInput, klog(), fileOutput)
		r.start()
		r.logs(controllerManager, term(controllerLease, 0, 0)...)
		impostor := container{namespace: "noisy", name: controllerManager.name}
		terms := slices.Concat(term(controllerLease, 10, 20), term(controllerLease, 30, 40), term(controllerLease, 50, 60))
		r.logs(impostor, terms...)
		r.passLines(impostor.restarted().tag(), terms...) // with no metadata, the tag tells

		got := r.awaitMetrics(series{
			strings.Replace(ofControllerLease("leader_losses_total", `cause="etcd_timeout"`), `"kube-system"`, `"noisy"`, 1): 6,
			isLeader: 1, isLost: 0, lastAcquired: timestamp(1),
		})
		for _, family := range []string{"leader_losses_total", "leader_last_loss_timestamp_seconds"} {
			all := got.sum(family)
			if noisy := got.sum(family, `pod_namespace="noisy"`); noisy != all {
				t.Errorf("%s is %v outside the impostor's namespace", family, all-noisy)
			}
		}
	})
}

func TestAPodCannotExhaustTheAgent(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		r.configure(r.serviceWithMetrics(), socketInput, klog("state_file state"), controlPlaneOutput)
		r.start()
		r.logs(controllerManager, term(controllerLease, 0, 0)...)
		before, sent := r.usage().heap, 2
		var heap, stateMiB float64
		flood := func(events []fluentbit.Event) {
			r.flood(noisyPod.tag(), events)
			state, err := os.Stat(r.path("state"))
			must(t, err)
			sent, heap, stateMiB = sent+len(events), max(heap, r.usage().heap-before), max(stateMiB, float64(state.Size())/(1<<20))
		}

		var wins []string
		for pid := range 11_000 {
			wins = append(wins, logLine(pid, 2, acquired))
		}
		flood(noisyPod.events(wins...))
		events := noisyPod.events(wins...)
		for pid, e := range events {
			e.Body["_PID"] = fmt.Sprint(pid)
		}
		flood(events)
		for pid := range 1500 {
			wins = wins[:0]
			for n := range 128 {
				wins = append(wins, logLine(20_000+pid, 3, about(fmt.Sprintf("noisy/%0200d-%d", n, pid), acquired)))
			}
			flood(noisyPod.events(wins...))
		}

		t.Logf("at most %.0f MiB more memory, and a state file of %.1f MiB", heap, stateMiB)
		if heap > 60 || stateMiB > 7.5 {
			t.Error("that is over 64 MB, or over 8 MB")
		}
		expect(t, r.logs(controllerManager, logLine(1, 61, about(controllerLease, lost))),
			fields{"leader_changed_from": "leader", "leader_tenure_seconds": "60"})
		r.awaitMetrics(series{`records_total{name="klog.0",severity="info"}`: float64(sent + 1), isLost: 1})
	})
}

func TestStateFileHasOneWriter(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		dir := quickDir(t)
		must(t, os.Symlink(dir, r.path("linked")))
		filter := klog("state_file " + filepath.Join(dir, "state"))

		// The file does not exist yet, so only its folder shows that the two are one.
		r.configureFilters(filter, klog("state_file linked/state", "prefix k_"))
		r.start()
		r.expectRefusal("in use")

		r.configureFilters(filter)
		r.start()
		r.passLines("a", logLine(1, 0, acquired))
		second := r.another()
		second.configureFilters(filter)
		second.start()
		second.expectRefusal("in use", filepath.Join(dir, "state"))

		r.passLines("b", logLine(1, 0, attempt))
		r.kill() // which must leave no lock behind
		second.start()
		expect(t, second.passLines("a", logLine(1, 1, working)), fields{"leader_state": "leader"})
		expect(t, second.passLines("b", logLine(1, 1, working)), fields{"leader_state": "candidate"})
	})
}

func TestLossOutlivesAKillAmongThousandsOfLeaders(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		filter := klog("state_file " + filepath.Join(quickDir(t), "state"))
		r.configure(service(), socketInput, filter, controlPlaneOutput)
		r.start()
		r.logs(controllerManager, term(controllerLease, 0, 0)...)

		// They share a tag, and so a chunk: their metadata tells them apart.
		operator := func(n int) container { return container{namespace: "ops", name: fmt.Sprint("operator-", n)} }
		var events []fluentbit.Event
		for n := range 4000 {
			for lease := range 8 {
				events = append(events, operator(n).events(logLine(1, 1, about(fmt.Sprint("ops/lease-", lease), acquired)))...)
			}
		}
		r.flood("operators", events)
		const losers = 5
		for n := range losers {
			r.send("operators", operator(3999-n).events(logLine(1, 60, about("ops/lease-0", lost)))...)
		}
		r.send(controllerManager.tag(), controllerManager.events(logLine(1, 61, about(controllerLease, lost)))...)
		r.kill()

		must(t, os.RemoveAll(r.path("out/"+controllerManager.tag()))) // the loss may be in it
		clear(r.outputs)
		r.configureFilters(filter)
		r.start()
		expect(t, r.logs(controllerManager, logLine(1, 62, working)), fields{"leader_state": "lost"})
		for n := range losers {
			expect(t, r.pass("operators", operator(3999-n).events(logLine(1, 62, working))...)[0].Body, fields{"leader_leases_held": "7"})
		}
	})
}
