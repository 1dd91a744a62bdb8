package upstream

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/fluentbitklog/fluent-bit-klog/parser"
)

// content is what was given to a logger, and must be read back.
type content struct {
	Severity string
	File     string
	Message  string
	Pairs    map[string]string // with "err" and "logger"
	Partial  bool
}

func contentOf(entry *parser.Entry) content {
	c := content{entry.Severity.String(), string(entry.File), string(entry.Message), map[string]string{}, entry.Partial}
	for _, pair := range entry.Pairs {
		c.Pairs[string(pair.Key)] = string(pair.Value)
	}
	for key, value := range map[string][]byte{"err": entry.Err, "logger": entry.Logger} {
		if value != nil {
			c.Pairs[key] = string(value)
		}
	}
	return c
}

// checkEntry reads an entry joined and, if it has blocks, line by line too.
func checkEntry(t *testing.T, p *parser.Parser, text string, want content) {
	t.Helper()
	entry, ok := p.Parse([]byte(text))
	if !ok {
		t.Fatalf("not recognised: %q", text)
	}
	if diff := cmp.Diff(want, contentOf(entry), cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%q (-want +got):\n%s", text, diff)
	}

	// A line on its own cannot show whether its CR is text or part of its end.
	first, rest, _ := strings.Cut(text, "\n")
	if len(want.Pairs) == 0 || !strings.HasSuffix(first, "=<") || strings.Contains(text, "\r\n") {
		return
	}
	var follower parser.Follower
	entry, _ = p.Parse([]byte(first))
	follower.Begin(entry, []byte(first))
	for line := range strings.Lines(rest) {
		if !follower.Continues([]byte(line)) {
			t.Fatalf("%q does not continue %q", line, text)
		}
		entry = p.ParseContinuation(&follower, []byte(line))
	}
	if diff := cmp.Diff(want, contentOf(entry)); diff != "" || follower.Open() {
		t.Fatalf("%q line by line, still open: %t (-want +got):\n%s", text, follower.Open(), diff)
	}
}
