package upstream

import (
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/fluentbitklog/fluent-bit-klog/parser"
)

var logrusLevels = []level[logrus.Level]{
	{logrus.TraceLevel, "debug"}, {logrus.DebugLevel, "debug"}, {logrus.InfoLevel, "info"}, {logrus.WarnLevel, "warning"},
	{logrus.ErrorLevel, "error"}, {logrus.FatalLevel, "fatal"}, {logrus.PanicLevel, "fatal"},
}

func TestLogrus(t *testing.T) {
	for name, setup := range map[string]struct {
		formatter logrus.Formatter
		precision time.Duration
	}{
		"text":         {&logrus.TextFormatter{}, time.Second},
		"text, quoted": {&logrus.TextFormatter{ForceQuote: true, DisableSorting: true, TimestampFormat: time.RFC3339Nano}, time.Microsecond},
		"terminal":     {&logrus.TextFormatter{ForceColors: true, FullTimestamp: true}, time.Second},
		"JSON":         {&logrus.JSONFormatter{}, time.Second},
		"JSON, renamed": {&logrus.JSONFormatter{TimestampFormat: time.RFC3339Nano, FieldMap: logrus.FieldMap{
			logrus.FieldKeyLevel: "severity", logrus.FieldKeyTime: "timestamp",
		}}, time.Microsecond},
	} {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			roundTripFormat(t, &out, func(r random) logged {
				entry, want := logrusEntry(r, name)
				line, err := setup.formatter.Format(entry)
				if err != nil {
					t.Fatal(err)
				}
				out.Write(line)
				return logged{parser.Logrus, entry.Time.Truncate(setup.precision), want}
			})
		})
	}
}

func logrusEntry(r random, layout string) (*logrus.Entry, content) {
	level, onTerminal := pick(r, logrusLevels), layout == "terminal"
	entry := &logrus.Entry{Logger: logrus.New(), Level: level.value, Time: r.instant(), Message: r.text(), Data: logrus.Fields{}}
	if onTerminal {
		entry.Message = r.prose("=\x1b\"")
	}
	var args []argument
	for _, arg := range r.arguments(logrus.ErrorKey) {
		switch {
		case onTerminal && strings.Contains(arg.key, " "): // its first word could be the message's last
		case entry.Message == "" && arg.key == "message": // in text, it could be a renamed "msg"
		default:
			args, entry.Data[arg.key] = append(args, arg), arg.value
		}
	}
	want := content{Severity: level.severity, Message: valid(withoutLineEnd(entry.Message)), Pairs: wantPairs(args, strings.HasPrefix(layout, "JSON"))}
	if r.IntN(2) == 0 {
		entry.Logger.ReportCaller = true
		entry.Caller, want.File = &runtime.Frame{Function: "main.run", File: "/src/main.go", Line: 9}, "main.go"
		if !onTerminal {
			want.Pairs["func"] = "main.run"
		}
	}
	return entry, want
}
