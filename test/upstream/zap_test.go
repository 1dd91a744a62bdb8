package upstream

import (
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/fluentbitklog/fluent-bit-klog/parser"
)

var zapLevels = []level[zapcore.Level]{
	{-3, "debug"}, {zap.DebugLevel, "debug"}, {zap.InfoLevel, "info"}, {zap.WarnLevel, "warning"},
	{zap.ErrorLevel, "error"}, {zap.DPanicLevel, "fatal"}, {zap.PanicLevel, "fatal"}, {zap.FatalLevel, "fatal"},
}

var zapTimes = []struct {
	encode    zapcore.TimeEncoder
	precision time.Duration
}{
	{zapcore.EpochTimeEncoder, time.Microsecond}, {zapcore.EpochMillisTimeEncoder, time.Microsecond},
	{zapcore.EpochNanosTimeEncoder, time.Microsecond}, {zapcore.ISO8601TimeEncoder, time.Millisecond},
	{zapcore.RFC3339TimeEncoder, time.Second}, {zapcore.RFC3339NanoTimeEncoder, time.Microsecond},
	{zapcore.TimeEncoderOfLayout("2006/01/02 15:04:05.000 -07:00"), time.Millisecond},
}

// zapConfig returns one of the usual sets of keys, with any of zap's encoders.
func zapConfig(r random) (config zapcore.EncoderConfig, precision time.Duration) {
	config = zap.NewProductionEncoderConfig()
	switch r.IntN(4) {
	case 0:
		config = zap.NewDevelopmentEncoderConfig()
	case 1:
		config.MessageKey, config.TimeKey = "message", "time"
	case 2:
		config.LevelKey, config.TimeKey = "severity", pick(r, []string{"ts", "timestamp"})
	}
	config.EncodeLevel = pick(r, []zapcore.LevelEncoder{
		zapcore.LowercaseLevelEncoder, zapcore.LowercaseColorLevelEncoder, zapcore.CapitalLevelEncoder, zapcore.CapitalColorLevelEncoder,
	})
	config.EncodeCaller = pick(r, []zapcore.CallerEncoder{zapcore.ShortCallerEncoder, zapcore.FullCallerEncoder})
	times := pick(r, zapTimes)
	config.EncodeTime = times.encode
	return config, times.precision
}

func TestZap(t *testing.T) {
	for name, isConsole := range map[string]bool{"JSON": false, "console": true} {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			roundTripFormat(t, &out, func(r random) logged { return logZap(t, r, &out, isConsole) })
		})
	}
}

func logZap(t *testing.T, r random, out *strings.Builder, isConsole bool) logged {
	config, precision := zapConfig(r)
	level, args := pick(r, zapLevels), r.arguments("error")
	entry := zapcore.Entry{Level: level.value, Time: r.instant(), Message: r.text()}
	newEncoder, stackKey := zapcore.NewJSONEncoder, config.StacktraceKey
	if isConsole {
		newEncoder, stackKey, entry.Message = zapcore.NewConsoleEncoder, "stacktrace", r.prose("\t")
	}
	want := content{Severity: level.severity, Message: valid(withoutLineEnd(entry.Message)), Pairs: wantPairs(args, true)}
	if r.IntN(2) == 0 {
		entry.LoggerName, want.Pairs["logger"] = "manager.jobs", "manager.jobs"
	}
	if r.IntN(2) == 0 {
		entry.Caller, want.File = zapcore.NewEntryCaller(0, "/src/orders/sync.go", 88, true), "sync.go"
	}
	if r.IntN(4) == 0 {
		entry.Stack = zap.Stack("").String
		want.Pairs[stackKey] = entry.Stack
	}
	var fields []zap.Field
	for _, arg := range args {
		if fields = append(fields, zap.Any(arg.key, arg.value)); isConsole && arg.json == "[80,443]" {
			want.Pairs[strings.ReplaceAll(arg.key, ".", "_")] = "[80, 443]"
		}
	}
	if err := zapcore.NewCore(newEncoder(config), zapcore.AddSync(out), level.value).Write(entry, fields); err != nil {
		t.Fatal(err)
	}
	return logged{parser.Zap, entry.Time.Truncate(precision), want}
}

func TestZapStackTraceLineByLine(t *testing.T) {
	var out strings.Builder
	core := zapcore.NewCore(zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig()), zapcore.AddSync(&out), zap.InfoLevel)
	zap.New(core, zap.AddCaller(), zap.AddStacktrace(zap.WarnLevel)).Warn("slow pass", zap.Int("items", 3))

	p := parser.Parser{Formats: 1 << parser.Zap}
	first, stack, _ := strings.Cut(out.String(), "\n")
	entry, ok := p.Parse([]byte(first))
	if !ok || !entry.MayContinue() || strings.Count(stack, "\n") < 4 {
		t.Fatalf("no entry with a stack trace in %q", out.String())
	}
	var follower parser.Follower
	follower.Begin(entry, []byte(first))
	at := entry.Time
	for line := range strings.Lines(stack) {
		if !follower.Continues([]byte(line)) {
			t.Fatalf("%q does not continue the entry", line)
		}
		if e := p.ParseContinuation(&follower, []byte(line)); e.Severity != parser.Warning || string(e.File) != "zap_test.go" || !e.Time.Equal(at) {
			t.Errorf("%q is %v from %s at %v", line, e.Severity, e.File, e.Time)
		}
	}
}
