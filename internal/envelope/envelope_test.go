package envelope

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

const (
	stamp      = "2026-03-10T09:00:00.002487123Z"
	klog       = `I0310 09:00:00.002401       1 controller.go:40] "Starting workers" controller="orders" count=5`
	criLine    = stamp + " stderr F " + klog
	dockerTail = `,"stream":"stderr","time":"` + stamp + `"}`
)

var dockerLine = fmt.Sprintf(`{"log":%q`, klog+"\n") + dockerTail

func describe(l *Line) string {
	if l == nil {
		return "none"
	}
	text := fmt.Sprintf("%s %s %s partial=%t %q", l.Time.Format(time.RFC3339Nano), l.Stream(), l.Tag, l.Partial, l.Text)
	if l.Attrs != nil {
		text += fmt.Sprintf(" %s", l.Attrs)
	}
	return text
}

var cases = map[string]string{
	stamp + " stderr F  text ":                             stamp + ` stderr F partial=false " text "`,
	stamp + " stdout P ":                                   stamp + ` stdout P partial=true ""`,
	stamp + " stdout F a stderr P b":                       stamp + ` stdout F partial=false "a stderr P b"`,
	"2024-02-29T01:00:00.5+05:30 stdout F x":               `2024-02-28T19:30:00.5Z stdout F partial=false "x"`,
	"2026-03-10T09:00:00-0800 stdout F x":                  `2026-03-10T17:00:00Z stdout F partial=false "x"`,
	`{"log":"\u003c\"\ud83d\ude00\r\n"` + dockerTail:       stamp + ` stderr  partial=false "<\"😀\r\n"`,
	`{"log":"cut"` + dockerTail:                            stamp + ` stderr  partial=true "cut"`,
	`{"log":"\n","attrs":{}` + dockerTail:                  stamp + ` stderr  partial=false "\n" []`,
	`{ "attrs": {"a":"1","\t":""}, "log": ""` + dockerTail: stamp + " stderr  partial=true \"\" [{a 1} {\t }]",

	klog:                                                "none",
	stamp + " " + klog:                                  "none",
	stamp + " stdout Failed":                            "none",
	stamp + " stdout F":                                 "none",
	stamp + " stdout F:x text":                          "none",
	stamp + " stdall F text":                            "none",
	"2026-02-29T09:00:00Z stdout F text":                "none",
	"2026-03-10T09:00:00 stdout F text":                 "none",
	`{"log":"x\n","level":"info"` + dockerTail:          "none",
	`{"log":"x\n","log":"y"` + dockerTail:               "none",
	`{"log":7` + dockerTail:                             "none",
	`{"log":"\q"` + dockerTail:                          "none",
	`{"log":"x","attrs":{"a":1}` + dockerTail:           "none",
	`{"log":"x"` + dockerTail + " more":                 "none",
	`{"log":"x\n","stream":"stderr","time":"noon"}`:     "none",
	`{"log":"a line with no time\n","stream":"stderr"}`: "none",
}

func TestUnwrap(t *testing.T) {
	var r Reader
	for text, want := range cases {
		if got := describe(r.Unwrap([]byte(text))); got != want {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestLenient(t *testing.T) {
	r := Reader{Lenient: true}
	for text, want := range map[string]string{" stdout F": `F partial=false ""`, " stdout P:x text": `P partial=true "text"`, " stdout Failed": "none"} {
		if got := describe(r.Unwrap([]byte(stamp + text))); !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestUnwrapAllocatesNothing(t *testing.T) {
	var r Reader
	for text := range cases {
		line := []byte(text)
		if allocations := testing.AllocsPerRun(5, func() { r.Unwrap(line); r.Release() }); allocations > 0 {
			t.Errorf("%s: %v allocations", text, allocations)
		}
	}
}

func TestReadStampKnowsEveryDay(t *testing.T) {
	for day := time.Date(1895, 1, 1, 23, 59, 58, 1e7, time.UTC); day.Year() < 2110; day = day.AddDate(0, 0, 1) {
		text := day.Format(time.RFC3339Nano)
		if got, want := ReadStamp([]byte(text+" x")), (Stamp{day, true, 2, len(text)}); got != want {
			t.Fatalf("%s: got %v", text, got)
		}
	}
}

// criPattern is what Fluent Bit's cri parser matches.
var criPattern = regexp.MustCompile(`(?s)^(.+?) (stdout|stderr) (F|P) (.*)$`)

func FuzzCRI(f *testing.F) {
	for text := range cases {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		line, parts := unwrapCopy(t, text), criPattern.FindSubmatch(text)
		if line != nil && line.Format == Docker {
			return
		}
		if parts == nil {
			if line != nil {
				t.Fatalf("got %s from a line that does not match", describe(line))
			}
			return
		}
		var at time.Time
		// Go also takes a comma before the decimals, an hour of one digit, and an offset of 24 hours or 60 minutes.
		valid := at.UnmarshalText(parts[1]) == nil && strictTime.Match(parts[1])
		if line == nil {
			if valid {
				t.Fatal("not unwrapped")
			}
			return
		}
		want := fmt.Sprintf("%q", parts[1:])
		if got := fmt.Sprintf("%q", [][]byte{line.Stamp, []byte(line.Stream()), line.Tag, line.Text}); got != want || valid && !line.Time.Equal(at) {
			t.Fatalf("got %s at %v, want %s at %v", got, line.Time, want, at)
		}
	})
}

var strictTime = regexp.MustCompile(`T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$`)

type dockerRecord struct {
	Log    string            `json:"log"`
	Stream string            `json:"stream"`
	Attrs  map[string]string `json:"attrs,omitempty"`
	Time   string            `json:"time"`
}

func checkDocker(t *testing.T, line *Line, text []byte) {
	var want dockerRecord
	if err := json.Unmarshal(text, &want); err != nil {
		t.Fatal(err)
	}
	attrs := map[string]string{}
	for _, attr := range line.Attrs {
		attrs[string(attr.Key)] = string(attr.Value)
	}
	if string(line.Text) != want.Log || line.Stream() != want.Stream || string(line.Stamp) != want.Time || !maps.Equal(attrs, want.Attrs) {
		t.Fatalf("got %s, want %+v", describe(line), want)
	}
}

// FuzzDocker checks that all which Docker can write is unwrapped, and that
// whatever valid JSON is unwrapped means what it means to encoding/json.
func FuzzDocker(f *testing.F) {
	for text := range cases {
		f.Add([]byte(text), "label")
	}
	f.Fuzz(func(t *testing.T, text []byte, label string) {
		if line := unwrapCopy(t, text); line != nil && line.Format == Docker && json.Valid(text) && utf8.Valid(text) {
			checkDocker(t, line, text)
		}
		written, err := json.Marshal(dockerRecord{string(text), "stdout", map[string]string{label: label}, stamp})
		line := unwrapCopy(t, written)
		if err != nil || line == nil {
			t.Fatalf("%s is not unwrapped: %v", written, err)
		}
		checkDocker(t, line, written)
	})
}

func unwrapCopy(t *testing.T, text []byte) *Line {
	input := bytes.Clone(text)
	line := new(Reader).Unwrap(input)
	if !bytes.Equal(input, text) {
		t.Fatal("the input was changed")
	}
	return line
}

func BenchmarkUnwrap(b *testing.B) {
	for name, text := range map[string]string{"CRI": criLine, "Docker": dockerLine, "bare": klog, "other JSON": `{"level":"info","ts":"` + stamp + `","msg":"ready"}`} {
		b.Run(name, func(b *testing.B) {
			var r Reader
			line := []byte(text)
			b.ReportAllocs()
			for b.Loop() {
				r.Unwrap(line)
			}
		})
	}
}
