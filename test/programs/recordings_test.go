package programs

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// change is a change of state, and the step of the script that must come before it.
type change struct{ step, from, state, cause string }

func TestFailovers(t *testing.T) {
	const blip, cut = "cut off a for a moment", "cut off a"
	replicas := map[string][]change{
		"a": {
			{"start a", "unknown", "candidate", ""},
			{"start a", "candidate", "leader", ""},
			{blip, "leader", "renewal_failing", "connection_refused"},
			{blip, "renewal_failing", "leader", ""},
			{cut, "leader", "renewal_failing", "connection_refused"},
			{cut, "renewal_failing", "lost", "connection_refused"},
		},
		"b": {{"start b", "unknown", "candidate", ""}, {cut, "candidate", "leader", ""}, {"SIGTERM b", "leader", "stopped", ""}},
		"c": {{"start c", "unknown", "candidate", ""}, {"SIGTERM c", "candidate", "stopped", ""}},
	}
	for program, want := range map[string]struct {
		lease    string
		deadline time.Duration
	}{
		"manager":        {"default/demo.example.com", 10 * time.Second},
		"flux":           {"default/kustomize-controller-leader-election", 30 * time.Second},
		"wrangler":       {"kube-system/cattle-controllers", 30 * time.Second},
		"csi":            {"default/external-attacher-leader-demo", 10 * time.Second},
		"kube-scheduler": {"kube-system/kube-scheduler", 10 * time.Second},
	} {
		steps := readSteps(t, program)
		for replica, changes := range replicas {
			t.Run(program+"/"+replica, func(t *testing.T) {
				got := changesIn(t, filepath.Join("testdata", program, replica+".log"))
				if len(got) != len(changes) {
					t.Fatalf("got %d changes, want %d: %+v", len(got), len(changes), got)
				}
				for i, c := range changes {
					r := got[i]
					if (change{c.step, r.from, r.state, r.cause}) != c || r.lease != want.lease || r.at.Before(steps[c.step].Truncate(time.Second)) {
						t.Errorf("got %+v, want %+v after %v", r, c, steps[c.step])
					}
				}
				if replica != "a" {
					return
				}
				// A working leader logs every few seconds.
				if wait, window := got[3].at.Sub(got[2].at), want.deadline*3/2; wait < window || wait > window+8*time.Second {
					t.Errorf("the recovery shows after %v, want %v", wait, window)
				}
				if failing := got[5].at.Sub(got[4].at); (failing - want.deadline).Abs() > time.Second {
					t.Errorf("the program gave up after %v, but its deadline is taken to be %v", failing, want.deadline)
				}
			})
		}
	}
}

// changesIn reads a log under a tag that says nothing of its program.
func changesIn(t *testing.T, path string) (changes []record) {
	t.Helper()
	a := startAgent(t, "formats=all")
	for _, line := range readLines(t, path) {
		if r := a.read("log", line); r.from != "" {
			changes = append(changes, r)
		}
	}
	return changes
}

func readSteps(t *testing.T, program string) map[string]time.Time {
	t.Helper()
	steps := make(map[string]time.Time)
	for _, line := range readLines(t, filepath.Join("testdata", program, "steps.txt")) {
		stamp, step, _ := strings.Cut(line, " ")
		at, err := time.Parse(time.RFC3339, stamp)
		must(t, err)
		steps[step] = at
	}
	return steps
}
