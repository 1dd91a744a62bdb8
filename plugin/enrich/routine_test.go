package enrich

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/fluentbitklog/fluent-bit-klog/test/chunks"
)

var shortcutOptions = append([][]string{
	{"keep_original=off"},
	{"use_klog_time=on"},
	{"leader=off"},
	{"max_streams=1"},
	{"max_value_bytes=100", "max_fields=1"},
	{"max_value_bytes=1000000"},
	{"time_zone=Europe/Berlin"},
	{"prefix=" + strings.Repeat("p", 15)},
	{"prefix=" + strings.Repeat("p", 16)},
	{"omit=message,source_line,klog_pid,leader_lease"},
	{"omit=severity,source_file,klog_time,klog_fields"},
	{"key=log", "stream_keys=$log", "max_streams=50"},
}, optionSets...)

// compareWithLongWay filters chunks with the shortcut and without.
func compareWithLongWay(t *testing.T, options []string, all ...[]byte) {
	t.Helper()
	short, long := open(t, options...), open(t, options...)
	long.shortcut.allowed = false
	for _, chunk := range all {
		got, want := short.filter(chunk), long.filter(chunk)
		if !bytes.Equal(got, want) {
			i := 0
			for i < min(len(got), len(want)) && got[i] == want[i] {
				i++
			}
			t.Fatalf("%v: after %q\nthe shortcut writes %.200q\nand the long way    %.200q", options, want[max(0, i-300):i], got[i:], want[i:])
		}
	}
	short.metric("")
	long.metric("")
	if diff := cmp.Diff(long.metrics, short.metrics); diff != "" {
		t.Errorf("%v: metrics (-long way +shortcut):\n%s", options, diff)
	}
	got, _ := short.encodeState()
	if want, _ := long.encodeState(); !bytes.Equal(got, want) {
		t.Errorf("%v: the shortcut leaves the state\n%s\nand the long way\n%s", options, got, want)
	}
}

// randomRun returns a stretch of a real log, mostly in one form of record, with
// now and then a change to something that a precedent stands for.
func randomRun(g chunks.Generator, lines []string) (chunk []byte) {
	zone := time.Duration(g.IntN(3)) * 90 * time.Minute
	form, read := g.IntN(6), readAt
	for _, line := range lines[g.IntN(len(lines)-100):][:100] {
		stamped, err := time.Parse("20060102 15:04:05.000000", "2026"+line[min(1, len(line)):min(pidAt, len(line))])
		if err != nil {
			stamped = read
		}
		keys := []string{"log", line}
		switch g.IntN(60) {
		case 0, 1, 2:
			text := []byte(line + " ")
			text[g.IntN(min(len(text), 70))] = "\xff\"/:] 0.6F\n"[g.IntN(11)]
			keys[1] = string(text)
		case 3:
			keys[1] = line[:g.IntN(len(line)+1)]
		case 4:
			keys[1] += []string{"\n", "\r\n", " a=<", strings.Repeat("x", 300), strings.Repeat("x", 70000)}[g.IntN(5)]
		case 5:
			keys = append(keys, []string{"severity", "klog_format", "_PID", "other"}[g.IntN(4)], "1")
		case 6:
			form = g.IntN(6)
		case 7:
			zone += time.Hour
		case 8: // around where the line's year changes
			read = stamped.Add([]time.Duration{-26 * time.Hour, -23 * time.Hour, 359 * 24 * time.Hour, 364 * 24 * time.Hour}[g.IntN(4)])
		case 9:
			read = read.Add(time.Duration(g.IntN(7200)-3600) * time.Second)
		case 10:
			chunk = append(chunk, chunks.Plain(time.Unix(0xFFFFFFFF, 0), keys...)...)
		case 11, 12:
			keys[1] = strings.Replace(line, "   ", fmt.Sprintf("%3d", 1+g.IntN(3)), 1)
		}

		switch form {
		case 0:
			keys = append(keys, "time", "x", "stream", []string{"stderr", "stdout"}[g.IntN(10)/9])
			chunk = append(chunk, chunks.Plain(stamped.Add(-zone), keys...)...)
		case 1:
			chunk = append(chunk, g.Event(read, g.Text("message"), g.Text(keys[1]), g.Text("_HOSTNAME"), g.Int(g.IntN(10)/9))...)
		case 2: // as before Fluent Bit 5
			chunk = append(append(chunk, "\xdd\x00\x00\x00\x02\xdd\x00\x00\x00\x02"...), chunks.Plain(read, keys...)[2:]...)
		default:
			chunk = append(chunk, chunks.Plain(read, keys...)...)
		}
	}
	return chunk
}

func TestShortcutChangesNothing(t *testing.T) {
	lines := slices.Concat(realLines(t, "*/kube-*.log"), realLines(t, "*.log"))
	for seed := range uint64(8 * len(shortcutOptions)) {
		g := chunks.Generator{Rand: rand.New(rand.NewPCG(seed, 1))}
		var all [][]byte
		for range 10 {
			all = append(all, randomRun(g, lines))
		}
		compareWithLongWay(t, shortcutOptions[int(seed)%len(shortcutOptions)], all...)
	}
}

func plainChunk(lines ...string) (chunk []byte) {
	for _, line := range lines {
		chunk = append(chunk, chunks.Plain(readAt, "log", line)...)
	}
	return chunk
}

func TestShortcutOnEveryHeader(t *testing.T) {
	const body = `"a message" a=1`
	ordinary := header + body + strings.Repeat(" ", 20)
	var lines []string
	for i := range len(header) + 2 {
		for c := range 256 {
			lines = append(lines, ordinary, ordinary[:i]+string([]byte{byte(c)})+ordinary[i+1:])
		}
		lines = append(lines, ordinary, ordinary[:i])
	}
	for size := range 40 {
		for digits := range 10 {
			lines = append(lines, ordinary, fmt.Sprintf("%s%s:%s] %s", header[:sourceAt], strings.Repeat("f", size), "987654321"[:digits], body))
		}
	}
	for _, n := range []int{0, 127, 128, 65535, 65536, 9999999, 10000000} {
		lines = append(lines, ordinary, by(n, 0, body), ordinary, fmt.Sprintf("%sa.go:%d] %s", header[:sourceAt], n, body))
	}
	for _, size := range []int{0, 31, 32, 255, 256, 65535, 65536} {
		lines = append(lines, ordinary, header+strings.Repeat("x", size))
	}
	lines = append(lines, ordinary, strings.Replace(ordinary, ":00.", ":60.", 1), ordinary)
	compareWithLongWay(t, []string{"max_value_bytes=100000"}, plainChunk(lines...))
}

func TestShortcutFollowsTheElection(t *testing.T) {
	longLease := "successfully acquired lease ops/" + strings.Repeat("l", 100)
	compareWithLongWay(t, nil, plainChunk(
		at(0, "x"), at(1, "x"), at(2, acquireText), at(3, "x"), by(2, 4, longLease), by(2, 5, "x"), by(2, 5, "x"), at(6, errorText), at(7, "x"),
		at(40, "recovered"), at(41, "x"), at(42, longLease), at(43, "x"), at(44, lossText), at(45, "x"), at(46, "Starting manager"), at(47, "x"), at(48, strings.Repeat("x", 50)),
	))
}

func TestShortcutInRareRecords(t *testing.T) {
	g, line := shortest, at(0, strings.Repeat("x", 50))
	f := func(option string, events ...[]byte) {
		t.Helper()
		compareWithLongWay(t, strings.Fields(option), slices.Concat(events...))
	}
	on := func(stream, text string) []byte { return chunks.Plain(start, "log", text, "stream", stream) }
	f("", on("stdout", at(0, `"m" a=<`)), on("stderr", line), on("stdout", line), on("stdout", "\tno continuation"))
	f("prefix=k_", plainChunk(line), g.Event(readAt, g.Text("message"), g.Text(line), g.Text("ts"), g.Int(1), g.Text("msg"), g.Text("merged")))
	f("", plainChunk(line), g.Event(readAt, g.Text("log"), g.Text(strings.TrimSpace(header)), g.Int(' '), g.Text(line)))

	twice, clocksGoBack := "I1025 02:30"+line[len("I0310 09:00"):], time.Date(2026, time.October, 25, 1, 0, 0, 0, time.UTC)
	f("time_zone=Europe/Berlin", chunks.Plain(clocksGoBack.Add(-time.Second), "log", twice), chunks.Plain(clocksGoBack, "log", twice))
	beforeOverflow, then := time.Date(2106, time.February, 7, 6, 0, 0, 0, time.UTC), "I0207 06:00"+line[len("I0310 09:00"):]
	f("", chunks.Plain(beforeOverflow, "log", then), chunks.Plain(time.Unix(0, 0), "log", then))
	oddZone := chunks.Plain(start.AddDate(-55, 0, 1), "log", line) // 44 minutes and 30 seconds behind UTC
	f("time_zone=Africa/Monrovia", oddZone, oddZone)
}

func TestShortcutAfterAReload(t *testing.T) {
	ordinary := at(5, strings.Repeat("x", 50))
	h := open(t)
	h.lines(at(2, acquireText), ordinary, ordinary).expect(t, `{"leader_lease":"ops/demo"}`)
	h.stop()
	h = open(t, "omit=leader_lease")
	h.lines(ordinary, ordinary).expect(t, `{"leader_state":"leader","leader_lease":null}`)
	h.lines(ordinary, at(1, strings.Repeat("read again", 5))).expect(t, `{"leader_state":null}`)
}

func TestMostRealLinesAreRoutine(t *testing.T) {
	for _, w := range workloads(t, func(line string) bool { return len(line) > 70 }) {
		if w.name != "text" && w.name != "cri" {
			continue
		}
		h, routine := open(t), 0
		for i := 1; i < len(w.events); i++ {
			if h.enrichEvents(nil, nil, slices.Concat(w.events[i-1], w.events[i])); h.routine.entry != nil {
				routine++
			}
			h.release()
		}
		if share := float64(routine) / float64(len(w.events)); share < 0.9 {
			t.Errorf("%s: the shortcut takes %.0f%% of the lines", w.name, 100*share)
		}
	}
}
