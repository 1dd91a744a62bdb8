package upstream

import (
	"log"
	"log/slog"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/parser"
)

var slogLevels = []level[slog.Level]{
	{-8, "debug"}, {slog.LevelDebug, "debug"}, {-2, "debug"}, {slog.LevelInfo, "info"}, {2, "info"},
	{slog.LevelWarn, "warning"}, {slog.LevelError, "error"}, {12, "error"},
}

// logSlog gives handler one random record.
func logSlog(t *testing.T, r random, handler slog.Handler, message string, asJSON bool) logged {
	level, args := pick(r, slogLevels), r.arguments(pick(r, []string{"err", "error"}))
	var pc [1]uintptr
	runtime.Callers(1, pc[:])
	record := slog.NewRecord(r.instant(), level.value, message, pc[0])
	for _, arg := range args {
		record.Add(arg.key, arg.value)
	}
	want := content{Severity: level.severity, Message: valid(withoutLineEnd(message)), Pairs: wantPairs(args, asJSON)}
	if r.IntN(3) == 0 {
		if record.Add(slog.Group("req", "id", 7)); asJSON {
			want.Pairs["req"] = `{"id":7}`
		} else {
			want.Pairs["req_id"] = "7"
		}
	}
	if err := handler.Handle(t.Context(), record); err != nil {
		t.Fatal(err)
	}
	return logged{parser.Slog, record.Time, want}
}

func TestSlog(t *testing.T) {
	for name, asJSON := range map[string]bool{"text": false, "JSON": true} {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			roundTripFormat(t, &out, func(r random) (want logged) {
				options := &slog.HandlerOptions{AddSource: r.IntN(2) == 0}
				if asJSON {
					want = logSlog(t, r, slog.NewJSONHandler(&out, options), r.text(), true)
				} else {
					want = logSlog(t, r, slog.NewTextHandler(&out, options), r.text(), false)
					want.Time = want.Time.Truncate(time.Millisecond)
				}
				if options.AddSource {
					want.Content.File = "slog_test.go"
				}
				return want
			})
		})
	}
}

// defaultHandler is taken before any test can replace it.
var defaultHandler = slog.Default().Handler()

func TestSlogDefaultHandler(t *testing.T) {
	var out strings.Builder
	writer, flags := log.Writer(), log.Flags()
	t.Cleanup(func() { log.SetOutput(writer); log.SetFlags(flags) })
	log.SetOutput(&out)
	roundTripFormat(t, &out, func(r random) logged {
		source := pick(r, []int{0, log.Lshortfile, log.Llongfile})
		log.SetFlags(log.LstdFlags | source | pick(r, []int{0, log.Lmicroseconds}))
		want := logSlog(t, r, defaultHandler, r.prose(`="`), false)
		if want.Time = checkJustNow(t, out.String()); source != 0 {
			want.Content.File = "slog_test.go"
		}
		return want
	})
}
