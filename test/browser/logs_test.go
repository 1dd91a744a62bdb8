package browser

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var monday = time.Date(2026, 12, 7, 0, 0, 0, 0, time.UTC)

const (
	lease   = "kube-system/kube-scheduler"
	timeout = `Get "https://10.0.0.1:6443/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/kube-scheduler?timeout=5s": context deadline exceeded`
)

// log is what one run of a scheduler prints.
type log struct{ strings.Builder }

func (l *log) line(severity string, at time.Time, text string) {
	fmt.Fprintf(l, "%s%s       1 leaderelection.go:257] %s\n", severity, at.Format("0102 15:04:05.000000"), text)
}

func (l *log) campaign(at time.Time) {
	l.line("I", at, "attempting to acquire leader lease "+lease+"...")
}

func (l *log) win(at time.Time) { l.line("I", at, "successfully acquired lease "+lease) }

func (l *log) fail(at time.Time) {
	l.line("E", at, "error retrieving resource lock "+lease+": "+timeout)
}

func (l *log) lose(at time.Time) {
	l.line("I", at, "failed to renew lease "+lease+": context deadline exceeded")
}

// lostTerm is a whole run: it waits, leads from start, and fails for the last five seconds.
func lostTerm(waited time.Duration, start, end time.Time) *log {
	l := new(log)
	l.campaign(start.Add(-waited))
	l.win(start)
	l.fail(end.Add(-5 * time.Second))
	l.lose(end)
	return l
}

// folder writes logs by file name.
func folder(t *testing.T, logs map[string]*log) string {
	t.Helper()
	dir := t.TempDir()
	for name, l := range logs {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(l.String()), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// turns has 300 terms in a week, each lost and each in a file of its own. The lease is held for a share of the time.
func turns(t *testing.T, held float64, fileName func(term int) string) string {
	t.Helper()
	const turn = 7 * 24 * time.Hour / 300
	logs := map[string]*log{}
	for i := range 300 {
		start := monday.Add(time.Duration(i) * turn)
		logs[fileName(i)] = lostTerm(turn, start, start.Add(time.Duration(float64(turn)*held)))
	}
	return folder(t, logs)
}

func twoReplicas(term int) string { return fmt.Sprintf("scheduler-%c.%d.log", 'a'+term%2, term/2) }

func week(t *testing.T) string { return turns(t, 0.993, twoReplicas) }
