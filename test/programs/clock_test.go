package programs

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"
)

const (
	attemptText  = "attempting to acquire leader lease ops/demo..."
	acquiredText = "successfully acquired lease ops/demo"
	errorText    = "error retrieving resource lock ops/demo: etcdserver: request timed out"
	lossText     = "failed to renew lease ops/demo: timed out waiting for the condition"
	ordinaryText = "Syncing"
)

var origin = time.Date(2026, time.March, 10, 9, 0, 0, 0, time.UTC)

func lineAt(at time.Time, text string) string {
	return fmt.Sprintf("I%s       1 demo.go:40] %s", at.UTC().Format("0102 15:04:05.000000"), text)
}

func stateFile(t *testing.T) string { return "state_file=" + filepath.Join(t.TempDir(), "state") }

// Whichever line is misdated, and whatever follows it, the term ends as it did.
func TestOneHeaderAhead(t *testing.T) {
	texts := []string{attemptText, acquiredText, ordinaryText, errorText, ordinaryText, lossText, ordinaryText, attemptText}
	states := []string{"candidate", "leader", "leader", "renewal_failing", "renewal_failing", "lost", "lost", "candidate"}
	for _, c := range []struct {
		name    string
		ahead   time.Duration
		stamped bool
		delay   time.Duration // of reading
		first   int           // line that can be told to be misdated
	}{
		{"read at once", 20 * time.Hour, false, 0, 0},
		{"stamped", 3*time.Hour + 7*time.Minute, true, 0, 0},
		{"read long after", 20 * time.Hour, false, 1000 * time.Hour, 1},
	} {
		for name, then := range map[string]func(*agent){"nothing": func(*agent) {}, "a reload": (*agent).reload, "a restart": (*agent).restart} {
			for wrong := c.first; wrong < len(texts)-1; wrong++ {
				if wrong == 4 { // such a line shows a recovery
					continue
				}
				a := startAgent(t, stateFile(t))
				for i, text := range texts {
					at := origin.Add(time.Duration(i) * time.Second)
					if a.now, a.keys.Stamped = at.Add(c.delay), c.stamped; i == wrong {
						a.read("log", lineAt(at.Add(c.ahead), text))
						then(a)
					} else if got := a.read("log", lineAt(at, text)).state; got != states[i] {
						t.Errorf("%s, line %d ahead, then %s: line %d is %q, want %q", c.name, wrong, name, i, got, states[i])
					}
				}
			}
		}
	}
}

// A node boots with a fast clock, which is corrected once the lease is won.
func TestClockSetBackBeforeTheWin(t *testing.T) {
	for name, then := range map[string]func(*agent){"nothing": func(*agent) {}, "a restart": (*agent).restart} {
		a := startAgent(t, stateFile(t))
		read := func(ahead time.Duration, text string) record {
			a.now = time.Now().Add(ahead)
			return a.read("log", lineAt(a.now, text))
		}
		read(8*time.Hour, acquiredText)
		then(a)
		if got := read(0, errorText); got.state != "renewal_failing" {
			t.Errorf("after %s, the error gives %+v", name, got)
		}
		if got := read(time.Second, lossText); got.from != "renewal_failing" || got.cause != "etcd_timeout" {
			t.Errorf("after %s, the loss gives %+v", name, got)
		}
	}
}

func TestLossInsideARestoredTerm(t *testing.T) {
	a := startAgent(t, stateFile(t))
	a.read("log", lineAt(origin, acquiredText))
	a.read("log", lineAt(origin.Add(2*time.Hour), errorText))
	a.restart()
	if got := a.read("log", lineAt(origin, acquiredText)); got.state != "" || got.event != "" {
		t.Errorf("a line that is read again gives %+v", got)
	}
	for _, text := range []string{lossText, ordinaryText} {
		if got := a.read("log", lineAt(origin.Add(time.Hour), text)); got.state != "lost" {
			t.Errorf("%s gives %+v", text, got)
		}
	}
}

// A line with no time has that of its reading, which the next lines are before.
func TestLineWithNoTime(t *testing.T) {
	a := startAgent(t, "leader=all")
	a.read("log", lineAt(origin, acquiredText))
	if got := a.read("log", `level=fatal msg="leaderelection lost for demo"`); got.state != "lost" {
		t.Errorf("the loss gives %+v", got)
	}
	if got := a.read("log", lineAt(origin.Add(time.Minute), attemptText)); got.from != "lost" {
		t.Errorf("the next attempt gives %+v", got)
	}
}
