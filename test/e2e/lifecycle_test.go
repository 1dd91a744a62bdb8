package e2e_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func TestOnlyGoThreadsGetATimerSlack(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		r.configureFilters(klog())
		r.start()
		r.passLines("a", logLine(1, 0, working))
		read := func(path string) string {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Skip("another process's timer slack cannot be read: ", err)
			}
			return strings.TrimSpace(string(data))
		}
		threads, err := os.ReadDir(fmt.Sprintf("/proc/%d/task", r.Pid()))
		must(t, err)
		usual, slackened := read("/proc/self/timerslack_ns"), 0
		for _, thread := range threads {
			name, slack := read("/proc/"+thread.Name()+"/comm"), read("/proc/"+thread.Name()+"/timerslack_ns")
			if isHosts := strings.HasPrefix(name, "flb-") || thread.Name() == fmt.Sprint(r.Pid()); isHosts && slack != usual {
				t.Errorf("the thread %s has a slack of %s ns, not %s", name, slack, usual)
			} else if slack == "10000000" {
				slackened++
			}
		}
		if slackened == 0 {
			t.Error("no thread has the slack")
		}
	})
}

func TestReloadsLeakNoMoreThanWithoutThePlugin(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		const warmUp, leaders = 2, 500
		reloads := scale(4, 50)
		rigs := []*rig{r, r.withoutPlugin()}
		for _, r := range rigs {
			r.env = []string{"GOGC=10"} // so that garbage does not look like a leak
			r.configure(r.serviceWithMetrics(), socketInput, klog("state_file state"), fileOutput)
			r.start(hotReload)
		}
		var first, last [2]usage
		for round := range warmUp + reloads + 1 {
			message, lines := working, make([]string, leaders)
			if round == 0 {
				message = acquired
			}
			for pid := range lines {
				lines[pid] = logLine(pid, round, message)
			}
			for i, r := range rigs {
				if round > 0 {
					r.reload()
				}
				record := r.passLines("a", lines...)
				if r.plugin != "" {
					expect(t, record, fields{"leader_state": "leader"})
				}
				if last[i] = r.usage(); round == warmUp {
					first[i] = last[i]
				}
			}
		}

		var grown [2]usage
		for i := range rigs {
			grown[i] = usage{heap: last[i].heap - first[i].heap, threads: last[i].threads - first[i].threads, files: last[i].files - first[i].files}
			t.Logf("plugin %t, %d reloads: %.1f to %.1f MiB, %+d threads, %+d files", i == 0, reloads, first[i].heap, last[i].heap, grown[i].threads, grown[i].files)
		}
		// Go adds a thread now and then, and a file may be open for a write.
		if grown[0].heap > grown[1].heap+8 || grown[0].threads > grown[1].threads+3 || grown[0].files > grown[1].files+3 {
			t.Errorf("grown by %+v, and without the plugin by %+v", grown[0], grown[1])
		}
	})
}

// Its SIGHUP starts a new process, so only state_file keeps the state.
func TestSupervisor(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		if help, _ := exec.Command(r.host.Path, "--help").Output(); !strings.Contains(string(help), "--supervisor") {
			t.Skipf("Fluent Bit %s has no --supervisor", r.host.Version)
		}
		var endings []string
		for _, r := range []*rig{r, r.withoutPlugin()} {
			r.configureFilters(klog("state_file state"))
			r.start("--supervisor")
			r.passLines("a", logLine(1, 0, acquired))
			r.Signal(syscall.SIGHUP)
			r.Await("a second process", func() bool { return r.logged("[fluent bit] version=") == 2 })
			if record := r.passLines("a", logLine(1, 1, working)); r.plugin != "" {
				expect(t, record, fields{"leader_state": "leader"})
			}
			r.Signal(syscall.SIGTERM)
			endings = append(endings, fmt.Sprint(r.Wait(), ", starts: ", r.logged("[fluent bit] version=")))
		}
		if endings[0] != endings[1] {
			t.Errorf("it ended with %s, and without the plugin with %s", endings[0], endings[1])
		}
	})
}
