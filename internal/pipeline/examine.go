package pipeline

import (
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/internal/field"
	"github.com/fluentbitklog/fluent-bit-klog/internal/option"
	"github.com/fluentbitklog/fluent-bit-klog/internal/stream"
	"github.com/fluentbitklog/fluent-bit-klog/parser"
	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
)

// examine decides what a record is, and moves its stream on. It reports whether there is anything to add.
func (p *Pipeline) examine(found *finding) bool {
	merged := found.Keys.Merged()
	var entry *parser.Entry
	var parsed bool
	if merged != nil {
		entry, parsed = p.parser.Parse(merged)
		found.merged = parsed
	}
	if !parsed {
		entry, parsed = p.parser.Parse(found.Text)
	}
	// Most records on a node are not klog, and leave here.
	if !parsed && p.config.Leader != option.LeaderAll && !p.streams.MayHaveOpenEntry(found.Tag) {
		return false
	}

	if found.origin = found.Keys.Origin(); found.origin.Taken&field.Marks != 0 {
		return false
	}
	s := p.findStream(found)
	if parsed {
		p.examineEntry(found, p.orAddStream(s), entry)
		return true
	}
	if s != nil && found.Text != nil && p.examineContinuation(found, s) {
		return true
	}
	return p.config.Leader == option.LeaderAll && p.examineUnparsed(found, s, merged)
}

// orAddStream returns s, or if that is nil a new stream for the record at hand.
func (p *Pipeline) orAddStream(s *stream.Stream) *stream.Stream {
	if s == nil {
		s = p.streams.Add(p.key)
	}
	return s
}

func (p *Pipeline) examineEntry(found *finding, s *stream.Stream, entry *parser.Entry) {
	if entry.HasPID {
		s.SawHeader(entry.PID)
	}
	process := p.useProcess(found, s, s.PID())
	found.entry, found.time = entry, p.timeOf(found, s, entry)
	if p.config.Leader != option.LeaderOff {
		found.status = p.observe(found, process, entry, found.time)
	}

	p.streams.EndEntry(s, found.origin.Stdout)
	if !entry.MayContinue() {
		return
	}
	if open := p.streams.BeginEntry(process, found.origin.Stdout, found.Tag, entry, found.Text); open != nil {
		if open.Time = found.time; found.status != nil {
			status := found.status
			open.Status = election.Status{State: status.State, Lease: status.Lease, Leases: status.Leases, Held: status.Held}
		}
	}
}

func (p *Pipeline) examineContinuation(found *finding, s *stream.Stream) bool {
	open := p.streams.ContinueEntry(s, found.origin.Stdout, found.Text)
	if open == nil {
		return false
	}
	found.entry = p.parser.ParseContinuation(&open.Follower, found.Text)
	found.time, found.status = open.Time, &open.Status
	// An election error of several lines gives its cause and lease only now.
	if p.config.Leader != option.LeaderOff && election.Concerns(found.entry) {
		found.status = p.observe(found, p.useProcess(found, s, open.PID), found.entry, open.Time)
	}
	return true
}

// timeOf returns an entry's own time, or NoTime.
func (p *Pipeline) timeOf(found *finding, s *stream.Stream, entry *parser.Entry) int64 {
	switch {
	case entry.Format != parser.Text:
		return printedTime(entry)
	case p.config.Zone != nil:
		return entry.Clock.In(p.config.Zone, time.UnixMicro(found.Time)).UnixMicro()
	}
	return s.TimeOf(&entry.Clock, found.Time, found.origin.Stamped)
}

// printedTime returns the time of an entry that has no text header.
func printedTime(entry *parser.Entry) int64 {
	if entry.Time.IsZero() {
		return NoTime
	}
	return entry.Time.UnixMicro()
}
