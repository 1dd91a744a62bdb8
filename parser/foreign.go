package parser

import (
	"bytes"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/internal/scan"
)

// ParseForeign reads the lines of the loggers that operators use beside klog:
// zap's JSON and console forms, and logrus's JSON and text forms. It finds the
// time, severity, message, error and pairs, which is what election.Process needs.
func (p *Parser) ParseForeign(line []byte) (*Entry, bool) {
	if len(line) == 0 || len(line) > maxTextBytes {
		return nil, false
	}
	entry := p.begin(Foreign)
	line = p.validUTF8(scan.TrimLineEnd(line))
	switch {
	case scan.HasPrefix(line, "{"):
		p.readObject(line)
	case scan.HasPrefix(line, "time=") || scan.HasPrefix(line, "level="):
		p.readPairs(line)
	case !p.readZapConsole(line):
		return nil, false
	}

	entry.Body = line
	if entry.Message == nil {
		entry.Message = trimMessageEnd(entry.firstValue("msg", "message"))
		entry.Severity = foreignSeverity(entry.firstValue("level", "severity"))
		entry.Time = foreignTime(entry.firstValue("ts", "time", "timestamp", "@timestamp"))
	}
	if entry.Err == nil {
		entry.Err = entry.Value("error")
	}
	return entry, entry.Message != nil
}

func (p *Parser) readObject(text []byte) {
	members := scan.Object{Text: text}
	for m := new(scan.Member); members.Next(m); {
		p.addJSONPair(m)
	}
	p.entry.Partial = p.entry.Partial || !members.Complete()
}

// readZapConsole reads the tab-separated
// time, level, [logger], [caller], message, [JSON object].
func (p *Parser) readZapConsole(line []byte) bool {
	tab := []byte("\t")
	line, _, _ = bytes.Cut(line, []byte("\n")) // a stack trace may be joined on
	stamp, rest, _ := bytes.Cut(line, tab)
	level, rest, ok := bytes.Cut(rest, tab)
	entry := &p.entry
	if entry.Severity = foreignSeverity(level); !ok || entry.Severity == 0 {
		return false
	}
	if pairs := bytes.LastIndex(rest, []byte("\t{")); pairs >= 0 {
		p.readObject(rest[pairs+1:])
		rest = rest[:pairs]
	}
	entry.Message = rest[bytes.LastIndexByte(rest, '\t')+1:]
	entry.Time = foreignTime(stamp)
	return true
}

func (e *Entry) firstValue(keys ...string) []byte {
	for _, key := range keys {
		if value := e.Value(key); value != nil {
			return value
		}
	}
	return nil
}

var foreignLevels = []struct {
	name     string
	severity Severity
}{
	{"info", Info}, {"debug", Info}, {"trace", Info}, {"warn", Warning}, {"warning", Warning},
	{"error", Error}, {"dpanic", Error}, {"panic", Fatal}, {"fatal", Fatal},
}

func foreignSeverity(level []byte) Severity {
	if scan.HasPrefix(level, "\x1b[") { // coloured: ESC[34mINFO ESC[0m
		_, level, _ = bytes.Cut(level, []byte("m"))
		level, _, _ = bytes.Cut(level, []byte("\x1b"))
	}
	if scan.HasPrefix(level, "LEVEL(-") || scan.HasPrefix(level, "Level(-") { // logr's V(2) and up
		return Info
	}
	for _, known := range foreignLevels {
		if bytes.EqualFold(level, []byte(known.name)) {
			return known.severity
		}
	}
	return 0
}

// foreignTime returns the zero time for a stamp that it cannot place.
func foreignTime(stamp []byte) time.Time {
	t, end := readEpoch(stamp)
	if end != len(stamp) && t.UnmarshalText(stamp) != nil {
		t, _ = time.Parse("2006-01-02T15:04:05Z0700", string(stamp)) // zap's ISO 8601
	}
	return t.UTC()
}
