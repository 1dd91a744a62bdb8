package enrich

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fluentbitklog/fluent-bit-klog/test/chunks"
)

func TestStateOutlivesAReload(t *testing.T) {
	first, second := open(t), open(t)
	first.lines(at(0, attemptText), at(1, acquireText))
	second.tag = "standby"
	second.lines(at(0, attemptText))
	first.stop()
	second.stop()

	// An idle generation, then one in which the instances have changed places.
	open(t).stop()
	first, second = open(t, "omit=klog_pid"), open(t)
	second.expectMetric("leader_transitions_total ops/demo lost", 0)
	first.tag = "standby"
	first.lines(at(2, "x")).expect(t, `{"leader_state":"candidate"}`)
	open(t, "prefix=k_").lines(at(2, "x")).expect(t, `{"k_leader_state":null}`)
	second.lines(at(9, lossText)).expect(t, `{"leader_changed_from":"leader","leader_tenure_seconds":8}`)
}

func stateFile(t *testing.T) (path, option string) {
	path = filepath.Join(t.TempDir(), "state.json")
	return path, "state_file=" + path
}

func TestStateFileOutlivesTheProcess(t *testing.T) {
	_, option := stateFile(t)
	h := open(t, option)
	h.tag = "odd \xff tag"
	h.lines(at(0, attemptText), at(1, acquireText), at(20, errorText))
	h.exit()

	h = open(t, option)
	h.tag = "odd \xff tag"
	h.expectMetric("leader_state ops/demo renewal_failing", 1)
	h.lines(at(0, attemptText)).expect(t, `{"severity":"info","leader_state":null,"leader_event":null}`)
	h.lines(at(20, errorText)).expect(t, `{"leader_state":"renewal_failing","leader_changed_from":null}`)
	h.lines(at(25, lossText)).expect(t, `{"leader_cause":"etcd_timeout","leader_tenure_seconds":24,"leader_failing_seconds":5}`)
	h.expectMetric("leader_transitions_total ops/demo candidate", 0)
}

func TestAnEarlierStampDoesNotReopenOldLines(t *testing.T) {
	h := open(t)
	h.lines(at(1, attemptText), at(2, acquireText), at(0, `"a_1 became leader" reason="LeaderElection" object="ops/demo"`))
	h.stop()
	open(t).lines(at(1, attemptText)).expect(t, isUnknown)
}

func TestMemoryIsNewerThanTheFile(t *testing.T) {
	path, option := stateFile(t)
	h := open(t, option)
	h.lines(at(0, acquireText))
	h.stop()
	h = open(t) // the file is not kept up
	h.lines(at(1, lossText))
	h.stop()
	h = open(t, option)
	h.lines(at(2, "x")).expect(t, `{"leader_state":"lost"}`)
	h.stop()
	if data, _ := os.ReadFile(path); !strings.Contains(string(data), `"lost"`) {
		t.Errorf("the file has %s", data)
	}
}

func TestOrdinaryRecordsWriteNoFile(t *testing.T) {
	path, option := stateFile(t)
	h := open(t, option)
	h.lines(at(0, attemptText))
	h.stop()
	h = open(t, option)
	for second := range 10 {
		chunk := chunks.Plain(start, "log", at(second, []string{"x", "failed to acquire lease ops/demo", errorText}[second%3]))
		if _, unsaved, err := h.enrichLocked(nil, []byte(h.tag), chunk); unsaved || err != nil {
			t.Errorf("line %d asks for %s to be written (%v)", second, path, err)
		}
	}
}

func TestUnreadableStateFileIsSetAside(t *testing.T) {
	const process = `{"pid":1,"election":{"leases":[{"state":"%s"}]}}`
	stream := func(processes string) string { return `{"key":"kube.demo","pid":1,"processes":[` + processes + `]}` }
	good := stream(fmt.Sprintf(process, "leader"))
	for _, content := range []string{
		"", "\x00\x01", `{"version":1,"streams":[` + good, `{}`, `[]`,
		`{"version":2,"streams":[` + good + `]}`,
		`{"version":1,"streams":[` + good + `,` + good + `]}`,
		`{"version":1,"streams":[` + stream("") + `]}`,
		`{"version":1,"streams":[` + stream(`{"pid":1}`) + `]}`,
		`{"version":1,"streams":[` + stream(fmt.Sprintf(process, "king")) + `]}`,
	} {
		path, option := stateFile(t)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		h := open(t, option)
		h.lines(header).expect(t, isUnknown)
		h.expectMetric("faults_total state_file", 1)
		h.exit()
		aside, _ := filepath.Glob(path + ".unreadable-*")
		if len(aside) != 1 || len(h.warnings) != 1 || !strings.Contains(h.warnings[0], aside[0]) {
			t.Fatalf("%q: set aside as %v, with warnings %q", content, aside, h.warnings)
		}
		if kept, _ := os.ReadFile(aside[0]); string(kept) != content {
			t.Errorf("%q was kept as %q", content, kept)
		}
	}
}

func TestUnusableStateFileStopsStartUp(t *testing.T) {
	inUse, option := stateFile(t)
	open(t, option)
	for _, path := range []string{inUse, t.TempDir(), filepath.Join(t.TempDir(), "missing", "state.json")} {
		options, _ := ParseOptions(settings("state_file=" + path))
		if _, err := New(options, nil); err == nil || !strings.Contains(err.Error(), "state_file") || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

// The file is as a release wrote it. Never change it: add a file for a new version.
func TestStateFileOfVersion1(t *testing.T) {
	path, option := stateFile(t)
	data, err := os.ReadFile("testdata/state-v1.json")
	if err == nil {
		err = os.WriteFile(path, data, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	h := open(t, option)
	journal := func(line string) []byte {
		return chunks.Plain(readAt, "_HOSTNAME", "node-a", "_PID", "900", "MESSAGE", line)
	}
	// The node is an hour east of UTC, and the deadline is 107 s.
	h.events(journal(by(900, 3600+80, "x"))).
		expect(t, `{"klog_time":"2026-03-10T09:01:20.000000Z","leader_state":"renewal_failing","leader_leases_held":1}`)
	h.events(journal(by(900, 3600+90, lossText))).expect(t, `{
		"leader_identity":"node-a_1","leader_cause":"etcd_timeout","leader_tenure_seconds":88,"leader_failing_seconds":70}`)
	h.events(journal(by(900, 3600+91, "successfully acquired lease ops/second"))).expect(t, `{"leader_wait_seconds":88}`)
}
