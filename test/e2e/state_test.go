package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

func TestStateOutlivesAHotReload(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		a, b := section("FILTER", "Name klog", "Match a"), section("FILTER", "Name klog", "Match b")
		r.configureFilters(a, b)
		r.start(hotReload)
		r.passLines("a", logLine(1, 0, attempt), logLine(1, 1, acquired))
		r.passLines("b", logLine(1, 0, attempt))

		for i, filters := range [][]string{
			{a, b},
			{b, a}, // the instances swap names
			{section("FILTER", "Name klog", "Match c"), section("FILTER", "Name grep", "Match *", "Regex log ."), a, b},
			{klog("Alias merged", "max_fields 1")},
		} {
			r.configureFilters(filters...)
			r.reload()
			expect(t, r.passLines("a", logLine(1, 2+i, working)), fields{"leader_state": "leader", "leader_changed_from": ""})
			if i != 1 { // b is silent from one reload to the next
				expect(t, r.passLines("b", logLine(1, 2+i, working)), fields{"leader_state": "candidate"})
			}
		}
		expect(t, r.passLines("a", logLine(1, 61, lost)), fields{"leader_changed_from": "leader", "leader_tenure_seconds": "60"})
		r.finish()
	})
}

func TestProcessorStateOutlivesAHotReload(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		r.configureYAML(yamlPlaces["input processor"]("state_file: state"))
		r.start(hotReload)
		r.passLines("a", logLine(1, 0, acquired))
		r.reload()
		expect(t, r.passLines("a", logLine(1, 1, working)), fields{"leader_state": "leader"})
		r.finish()
	})
}

func TestReloadWithABadOptionKeepsTheOldPipeline(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		r.configureFilters(klog("state_file state"))
		r.start(hotReload)
		r.passLines("a", logLine(1, 0, acquired))

		r.configureFilters(klog("state_file state", "prefx k_"))
		r.hangUp("Reloading is halted")
		r.awaitLog(`did you mean "prefix"?`)
		expect(t, r.passLines("a", logLine(1, 1, working)), fields{"leader_state": "leader"})

		r.configureFilters(klog("state_file state", "keep_original off"))
		r.reload()
		expect(t, r.passLines("a", logLine(1, 2, working)), fields{"leader_state": "leader", "log": ""})
		r.finish()
	})
}

func TestStateFileOutlivesARestart(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		for _, c := range []struct{ filter, state string }{{klog("state_file state"), "leader"}, {klog(), ""}} {
			r.configureFilters(c.filter)
			r.start()
			r.passLines("a", logLine(1, 0, attempt), logLine(1, 1, acquired))
			r.finish()
			r.start()
			expect(t, r.passLines("a", logLine(1, 2, working)), fields{"leader_state": c.state})
			r.finish()
		}
	})
}

// Without a db, tail reads the whole file again.
func TestLinesReadAgainChangeNoState(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		old := []string{logLine(1, 0, acquired), logLine(1, 1, lost), logLine(1, 2, attempt), logLine(1, 3, acquired)}
		r.appendLines("a.log", old...)
		r.configure(service(), tail("a.log", "a"), klog("state_file state"), fileOutput)
		r.start()
		r.next("a", len(old))
		r.finish()

		r.appendLines("a.log", logLine(1, 4, working), logLine(1, 13, lost))
		r.start()
		got := r.next("a", len(old)+2)
		for _, e := range got[:3] {
			expect(t, e.Body, fields{"severity": "info", "leader_state": "", "leader_changed_from": ""})
		}
		expect(t, got[3].Body, fields{"leader_changed_from": ""})
		expect(t, got[4].Body, fields{"leader_state": "leader"})
		expect(t, got[5].Body, fields{"leader_changed_from": "leader", "leader_tenure_seconds": "10"})
	})
}

// quickDir returns a folder in memory, if there is one. The filter does not wait
// for a disk that other tests keep busy, and a kill then costs the last change.
func quickDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/dev/shm", "klog-e2e") //nolint:usetesting // t.TempDir is on the disk
	if err != nil {
		return t.TempDir()
	}
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	return dir
}

// Each life sees new leaders win, and is killed a random moment after one did.
// Some are killed while they start. In the end every leader must be known.
func TestKillAtRandomPoints(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		random := rand.New(rand.NewPCG(9, 9))
		r.appendLines("a.log", "not klog")
		stateFile := filepath.Join(quickDir(t), "state")
		r.configure(service(), tail("a.log", "a", "DB tail.db"), klog("state_file "+stateFile), fileOutput)
		leaders, second := 0, 0
		win := func() {
			leaders, second = leaders+1, second+2
			r.appendLines("a.log", logLine(leaders, second-1, attempt), logLine(leaders, second, acquired))
		}
		for life := range scale(12, 200) {
			r.start()
			unit := 10 * time.Millisecond
			if life%4 != 0 {
				r.awaitLog("inotify_fs_add")
				unit = 100 * time.Microsecond
			}
			for range 1 + random.IntN(5) {
				win()
				time.Sleep(time.Duration(random.IntN(10)) * unit) // picks the point; nothing relies on it
			}
			r.kill()
			if r.logged("state_file") > 0 {
				t.Fatalf("life %d had trouble with the state file", life)
			}
		}

		must(t, os.RemoveAll(r.path("out/a"))) // a kill may have cut it
		for pid := 1; pid <= leaders; pid++ {
			r.appendLines("a.log", logLine(pid, second+1, working))
		}
		r.start()
		for seen := 0; seen < leaders; {
			if record := r.next("a", 1)[0].Body; record.Text("message") == "Syncing" {
				expect(t, record, fields{"leader_state": "leader"})
				seen++
			}
		}
		t.Logf("%d kills, %d leaders", scale(12, 200), leaders)
	})
}

func TestUnreadableStateFileIsSetAside(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		for name, content := range (fields{"damaged": `{"version":1,"streams":[{"ke`, "empty": "", "newer": `{"version":999}`}) {
			r.write(name, content)
			r.configureFilters(klog("state_file " + name))
			r.start()
			expect(t, r.passLines("a", logLine(1, 0, acquired)), fields{"leader_state": "leader"})
			r.awaitLog("it is set aside as")
			r.Await("a new state file", func() bool { return strings.Contains(r.read(name), "ops/demo") })
			r.kill()
			aside, err := filepath.Glob(r.path(name + ".unreadable-*"))
			must(t, err)
			if len(aside) != 1 || r.read(filepath.Base(aside[0])) != content {
				t.Errorf("the %s file was not kept: %v", name, aside)
			}
		}
	})
}

func TestFullDiskWarnsAndFilteringGoesOn(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		r.configure(r.serviceWithMetrics(), socketInput, klog("state_file disk/state"), fileOutput)
		r.startWithMounts("mkdir disk; mount -t tmpfs -o size=64k none disk; head -c 1M /dev/zero >disk/filler || true")
		expect(t, r.passLines("a", logLine(1, 0, acquired)), fields{"leader_state": "leader"})
		r.Await("the warning", func() bool { // it is logged with the next chunk
			expect(t, r.passLines("a", logLine(1, 1, working)), fields{"leader_state": "leader"})
			return r.logged("no space left on device); filtering goes on") > 0
		})
		r.awaitMetrics(series{`faults_total{name="klog.0",kind="state_file"}`: 1})

		disk := fmt.Sprintf("/proc/%d/cwd/disk/", r.Pid())
		must(t, os.Remove(disk+"filler"))
		r.Await("the write to be retried", func() bool {
			state, _ := os.ReadFile(disk + "state")
			return strings.Contains(string(state), "ops/demo")
		})
		r.finish()
	})
}

func TestContainersUnderOneTagKeepSeparateStates(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		r.configureFilters(klog())
		r.start()
		from := func(id, message string) fluentbit.Event {
			return fluentbit.Event{Time: time.Now(), Body: fluentbit.Record{"log": logLine(1, 0, message), "kubernetes": fields{"docker_id": id}}}
		}
		got := r.pass("a", from("x", acquired), from("y", attempt), from("x", working), from("y", working), from("z", working))
		for i, state := range []string{"leader", "candidate", "leader", "candidate", ""} {
			expect(t, got[i].Body, fields{"leader_state": state})
		}
	})
}
