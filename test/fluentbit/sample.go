package fluentbit

import (
	"os"
	"strings"
	"testing"
)

// ReadLines returns the lines of a file in the checkout.
func ReadLines(t testing.TB, path string) []string {
	t.Helper()
	data, err := os.ReadFile(Repo(t, path))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(string(data), "\n"), "\n")
}

// Sample returns the lines of test/logs/sample.log.
func Sample(t testing.TB) []string { return ReadLines(t, "test/logs/sample.log") }

var (
	electionFields = []string{
		"leader_state", "leader_event", "leader_changed_from", "leader_cause",
		"leader_wait_seconds", "leader_tenure_seconds", "leader_failing_seconds",
	}
	// sampleElection has the electionFields of each run of lines, up to its last.
	sampleElection = []struct {
		last   int
		values [7]string
	}{
		{7, [7]string{}},
		{8, [7]string{"candidate", "attempt", "unknown"}},
		{9, [7]string{"leader", "acquired", "candidate", "", "16.706849"}},
		{10, [7]string{"leader", "acquired"}},
		{18, [7]string{"leader"}},
		{19, [7]string{"renewal_failing", "error", "leader", "apiserver_timeout"}},
		{25, [7]string{"renewal_failing"}},
		{26, [7]string{"renewal_failing", "error", "", "deadline_exceeded"}},
		{27, [7]string{"lost", "lost", "renewal_failing", "apiserver_timeout", "", "12.179896", "4.997859"}},
		{28, [7]string{"lost", "lost", "", "apiserver_timeout"}},
	}
)

// CheckSample checks events against what the default options make of Sample.
func CheckSample(t testing.TB, events []Event) {
	t.Helper()
	lines := Sample(t)
	if len(events) != len(lines) {
		t.Fatalf("got %d records of the sample's %d", len(events), len(lines))
	}
	run := 0
	for i, line := range lines {
		if i+1 > sampleElection[run].last {
			run++
		}
		want := map[string]string{
			"log": line, "klog_format": "text", "klog_pid": "1",
			"severity": map[byte]string{'I': "info", 'E': "error"}[line[0]],
		}
		want["source_file"], want["source_line"], _ = strings.Cut(strings.TrimSuffix(strings.Fields(line)[3], "]"), ":")
		for j, field := range electionFields {
			want[field] = sampleElection[run].values[j]
		}
		if want["leader_state"] != "" {
			want["leader_lease"] = "kube-system/kube-controller-manager"
		}
		if i+1 == 10 {
			want["leader_identity"] = "instance_7c86162b-56b2-46f2-a5fa-81dded267d80"
		}
		for field, value := range want {
			if got := events[i].Body.Text(field); got != value {
				t.Errorf("line %d: %s is %q, want %q", i+1, field, got, value)
			}
		}
	}
}
