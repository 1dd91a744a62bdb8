package upstream

import (
	"errors"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/fluentbitklog/fluent-bit-klog/parser"
)

// logged is content with the rest of what other libraries than klog print.
type logged struct {
	Format  parser.Format
	Time    time.Time // in UTC if the line has no zone
	Content content
}

// roundTripFormat has log write one random entry to out at a time, and reads
// it back: with all formats, with its own alone, and not at all with the others.
func roundTripFormat(t *testing.T, out *strings.Builder, log func(random) logged) {
	t.Helper()
	r := random{rand.New(rand.NewPCG(*seed, 0))}
	var p parser.Parser
	for range *rounds {
		out.Reset()
		want := log(r)
		text := out.String()
		for _, p.Formats = range []parser.Formats{parser.AllFormats, 1 << want.Format} {
			entry, ok := p.Parse([]byte(text))
			if !ok {
				t.Fatalf("not recognised: %q", text)
			}
			got := logged{entry.Format, entry.Time, contentOf(entry)}
			if entry.HasClock() {
				got.Time = entry.Clock.In(time.UTC, want.Time)
			}
			if !sameEntry(want, got) {
				t.Fatalf("%q (-want +got):\n%s", text, cmp.Diff(want, got, cmpopts.EquateEmpty()))
			}
		}
		p.Formats = parser.AllFormats &^ (1 << want.Format)
		// With "ts" and "msg" and no "level", zap's line is as good as klog's JSON.
		if entry, ok := p.Parse([]byte(text)); ok && (entry.Format != parser.JSON || !strings.HasPrefix(text, `{"severity"`)) {
			t.Fatalf("%q is also read as %v", text, entry.Format)
		}
	}
}

// sameEntry is many times quicker than cmp.Equal.
func sameEntry(a, b logged) bool {
	x, y := a.Content, b.Content
	return a.Format == b.Format && a.Time.Equal(b.Time) && maps.Equal(x.Pairs, y.Pairs) &&
		x.Severity == y.Severity && x.File == y.File && x.Message == y.Message && x.Partial == y.Partial
}

// instant returns a time of these decades in whole microseconds, in some zone.
// After 2038, a float64 of seconds is too coarse for them.
func (r random) instant() time.Time {
	zone := time.FixedZone("", pick(r, []int{0, 0, 3600, -8 * 3600, 5*3600 + 45*60}))
	return time.UnixMicro(1.4e15 + r.Int64N(7e14)).In(zone)
}

// prose returns text for a message that is printed without quotes. It leaves
// out the fragments that have any of the characters in ambiguous.
func (r random) prose(ambiguous string) string {
	text := "sync of "
	for range r.IntN(7) {
		if fragment := pick(r, fragments); !strings.ContainsAny(fragment, ambiguous) {
			text += fragment
		}
	}
	return text + "."
}

// argument is a pair for a logger, and its value as fmt prints it and as JSON.
type argument struct {
	key        string
	value      any
	text, json string
}

// arguments returns pairs with distinct keys. One may be an error, under errorKey.
func (r random) arguments(errorKey string) []argument {
	var args []argument
	for _, i := range r.Perm(len(keys))[:r.IntN(6)] {
		arg, text := argument{key: keys[i]}, r.text()
		switch r.IntN(6) {
		case 0:
			arg.value = r.Int64() - r.Int64()
			arg.text = compactJSON(arg.value, false)
		case 1:
			arg.value, arg.text = true, "true"
		case 2:
			arg.value, arg.text, arg.json = []int{80, 443}, "[80 443]", "[80,443]"
		default:
			arg.value, arg.text = text, valid(text)
		}
		if arg.json == "" {
			arg.json = arg.text
		}
		if arg.key != "" { // slog and logrus have rules of their own for it
			args = append(args, arg)
		}
	}
	if text := r.text(); r.IntN(3) == 0 {
		args = append(args, argument{errorKey, errors.New(text), valid(text), valid(text)})
	}
	return args
}

// wantPairs returns what must be read back of args.
func wantPairs(args []argument, asJSON bool) map[string]string {
	pairs := map[string]string{}
	for _, arg := range args {
		key := strings.ReplaceAll(arg.key, ".", "_")
		if key == "error" {
			key = "err"
		}
		if pairs[key] = arg.text; asJSON {
			pairs[key] = arg.json
		}
	}
	return pairs
}

// level is one of a library's levels, and the severity that it stands for.
type level[T any] struct {
	value    T
	severity string
}

// checkJustNow checks the time of a line from a library that cannot be told the
// time, and returns it as if its zone were UTC.
func checkJustNow(t *testing.T, line string) time.Time {
	t.Helper()
	entry, ok := (&parser.Parser{Formats: parser.AllFormats}).Parse([]byte(line))
	if !ok || !entry.HasClock() {
		t.Fatalf("%q has no time", line)
	}
	if age := time.Since(entry.Clock.In(time.Local, time.Now())); age < 0 || age > time.Minute {
		t.Fatalf("%q is read as %v old", line, age)
	}
	return entry.Clock.In(time.UTC, time.Now())
}
