package parser

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
)

// etcdLines returns what three members of a real etcd logged through slow
// disks, lost peers, a full quota and restarts.
func etcdLines(t testing.TB, version string) [][]byte {
	t.Helper()
	file, err := os.Open("testdata/etcd-" + version + ".log.gz")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(unpacked)
	if err != nil {
		t.Fatal(err)
	}
	return bytes.Split(bytes.TrimSuffix(text, []byte("\n")), []byte("\n"))
}

var (
	etcdText = regexp.MustCompile(`^(?:raft)?(?:(\d{4}.\d\d.\d\d [\d:.]+) )?\[?([A-Z])[A-Z]*(?:: |\] | \| \S+: )(.*)$`)
	// etcdLevels goes by a level's first letter.
	etcdLevels = map[string]Severity{"I": Info, "N": Info, "W": Warning, "E": Error}
)

// etcdOracle reads a line with encoding/json or a regular expression.
func etcdOracle(t *testing.T, line []byte) (severity Severity, at time.Time, message string) {
	t.Helper()
	var object struct {
		Level, Msg string
		TS         time.Time
	}
	if json.Unmarshal(line, &object) == nil {
		return etcdLevels[strings.ToUpper(object.Level[:1])], object.TS, object.Msg
	}
	parts := etcdText.FindStringSubmatch(string(line))
	if parts == nil {
		t.Fatalf("the test cannot read %s", line)
	}
	at, _ = time.Parse(time.DateTime, strings.ReplaceAll(parts[1], "/", "-")) // zero if the line has none
	return etcdLevels[parts[2]], at, parts[3]
}

func TestEveryLineOfEtcd(t *testing.T) {
	p := Parser{Formats: 1<<Zap | 1<<Capnslog}
	for _, line := range append(etcdLines(t, "3.4.16"), etcdLines(t, "3.6.14")...) {
		severity, at, message := etcdOracle(t, line)
		e, ok := p.Parse(line)
		if !ok {
			t.Fatalf("not read: %s", line)
		}
		if e.HasClock() {
			e.Time = e.Clock.In(time.UTC, at)
		}
		if e.Severity != severity || !e.Time.Equal(at) || string(e.Message) != message || e.Partial {
			t.Fatalf("%s\n got %s\nwant %v %v %q", line, whole(e), severity, at, message)
		}
	}
}
