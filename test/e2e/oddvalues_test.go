package e2e_test

import (
	"bytes"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/sys/unix"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

// capMemory limits the writable memory that Fluent Bit may map, used or not.
func (r *rig) capMemory(mebibytes uint64) {
	r.t.Helper()
	must(r.t, unix.Prlimit(r.Pid(), unix.RLIMIT_DATA, &unix.Rlimit{Cur: mebibytes << 20, Max: mebibytes << 20}, nil))
}

func TestHugeLinesUnderAMemoryCap(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		const huge, large = 20 << 20, 4<<20 - 200 // the second is just within what is parsed
		fill := func(head, unit string, size int) string { return head + strings.Repeat(unit, size/len(unit)) }
		head := logLine(1, 0, "a.go:1] ")
		cases := []struct {
			line string
			want fields
		}{
			{fill(head, "x", huge), fields{"severity": "info", "klog_partial": "true"}},
			{fill(head+`"m"`, " k=1", huge), fields{"severity": "info", "klog_partial": "true"}},
			{fill("", "x", huge), fields{"severity": ""}},
			{fill(`{"ts":1,"msg":"m","a":`, "[", huge), nil},
			{fill(head, "\xff", large), fields{"severity": "info"}},
			{fill(head+`"m" k=`, "[", large), fields{"message": "m", "klog_partial": "true"}},
			{fill(head+`"m"`, " k=1", large), fields{"message": "m"}},
			{fill(head+`"m" k="`, `\`, large), fields{"message": "m", "klog_partial": "true"}},
		}
		var peaks []float64
		for _, r := range []*rig{r, r.withoutPlugin()} {
			r.write("a.log", "")
			r.configure(service(), tail("a.log", "a", "Buffer_Chunk_Size 1M", "Buffer_Max_Size 32M"), klog(), fileOutput)
			r.start()
			r.capMemory(1024)
			for range scale(1, 5) {
				for i, c := range cases {
					r.appendLines("a.log", c.line)
					record := r.next("a", 1)[0].Body
					if record.Text("log") != c.line {
						t.Fatalf("line %d has changed", i)
					}
					if r.plugin != "" {
						expect(t, record, c.want)
					}
				}
			}
			peaks = append(peaks, r.usage().peak)
			r.finish()
		}
		t.Logf("at most %.0f MiB resident, and %.0f MiB without the plugin", peaks[0], peaks[1])
		if peaks[0] > peaks[1]+200 {
			t.Error("the filter needs more than ten times the line")
		}
	})
}

func TestOddValuesUnderAMemoryCap(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		line := logLine(1, 0, working)
		var events []fluentbit.Event
		for _, body := range []fluentbit.Record{
			{}, {"log": nil}, {"log": 7}, {"log": -1.5}, {"log": true}, {"log": ""}, {"log": "\x00\xff"},
			{"log": []string{line}}, {"log": fields{"log": line}}, {"other": line},
		} {
			events = append(events, fluentbit.Event{Time: time.Now(), Body: body})
		}
		notKlog := len(events)
		events = append(events, fluentbit.Lines(
			logLine(1, 0, "a.go:1] a\x00b\xffc"),
			logLine(1, 0, "a\xff.go:1] \"m\\xfe\" k\xff=\"\\x00\xc3\" err=\"\x00\""),
			"{\"ts\":1,\"msg\":\"\xff\\u0000\\ud800\",\"v\":0}")...)

		r.configureFilters(klog())
		r.start()
		r.capMemory(1024)
		got := r.pass("a", events...)
		sent, _, err := fluentbit.Decode(fluentbit.Encode(t, events...))
		must(t, err)
		for i, e := range got {
			if i < notKlog && !bytes.Equal(e.RawBody, sent[i].RawBody) || e.Body.Text("log") != sent[i].Body.Text("log") {
				t.Errorf("%q came out as %q", sent[i].RawBody, e.RawBody)
			}
			for key := range e.Body {
				if key != "log" && !utf8.ValidString(e.Body.Text(key)) {
					t.Errorf("%s is %q", key, e.Body.Text(key))
				}
			}
		}
		expect(t, got[notKlog].Body, fields{"message": "a\x00b\ufffdc"})
		expect(t, got[notKlog+1].Body, fields{"message": "m\ufffd", "klog_fields": "map[k\ufffd:\x00\ufffd]", "klog_error": "\x00"})
		expect(t, got[notKlog+2].Body, fields{"message": "\ufffd\x00\ufffd"})
		r.finish()
	})
}
