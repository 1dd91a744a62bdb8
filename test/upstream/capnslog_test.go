package upstream

import (
	"log"
	"strings"
	"testing"

	"github.com/coreos/pkg/capnslog"
	"go.etcd.io/raft/v3"

	"github.com/fluentbitklog/fluent-bit-klog/parser"
)

var capnslogLevels = []level[capnslog.LogLevel]{
	{capnslog.TRACE, "debug"}, {capnslog.DEBUG, "debug"}, {capnslog.INFO, "info"}, {capnslog.NOTICE, "info"},
	{capnslog.WARNING, "warning"}, {capnslog.ERROR, "error"}, {capnslog.CRITICAL, "fatal"},
}

func TestCapnslog(t *testing.T) {
	var out strings.Builder
	roundTripFormat(t, &out, func(r random) logged {
		level, message, debug := pick(r, capnslogLevels), r.prose(""), r.IntN(2) == 0
		want := content{Severity: level.severity, Message: valid(message), Pairs: map[string]string{}}
		pkg := pick(r, []string{"", "wal", "etcdserver/api", "op-mon"})
		if pkg != "" {
			want.Pairs["logger"] = pkg
		}
		if debug {
			want.File = "capnslog_test.go"
		}
		capnslog.NewPrettyFormatter(&out, debug).Format(pkg, level.value, 1, message)
		return logged{parser.Capnslog, checkJustNow(t, out.String()), want}
	})
}

func TestRaft(t *testing.T) {
	var out strings.Builder
	logger := &raft.DefaultLogger{Logger: log.New(&out, "raft", log.LstdFlags)}
	logger.EnableDebug()
	levels := []level[func(...any)]{{logger.Debug, "debug"}, {logger.Info, "info"}, {logger.Warning, "warning"}, {logger.Error, "error"}}
	roundTripFormat(t, &out, func(r random) logged {
		level, message := pick(r, levels), r.prose("")
		level.value(message)
		want := content{Severity: level.severity, Message: valid(message), Pairs: map[string]string{"logger": "raft"}}
		return logged{parser.Capnslog, checkJustNow(t, out.String()), want}
	})
}
