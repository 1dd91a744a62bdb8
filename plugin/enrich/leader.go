package enrich

import (
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/parser"
	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
)

// observe passes an entry to its process's election, and returns the status
// after it, which lasts until the next record. A zero time means the record's.
func (e *Enricher) observe(p *process, entry *parser.Entry, at time.Time) *election.Status {
	if p.election == nil {
		if !election.Concerns(entry) {
			return nil
		}
		p.election = new(election.Process)
	}
	if at.IsZero() {
		at = e.events.Time()
	}
	now := at.UnixMicro()
	if now < p.restoredAt {
		p.rereading = true
		return nil
	}
	p.rereading = false

	revision := p.election.Revision()
	p.election.RenewDeadline = e.options.renewDeadline
	e.status = p.election.Observe(entry, at)
	if p.election.Revision() != revision {
		p.changedAt, e.unsaved = now, true
		e.streams.rerank(p)
	}
	p.seenAt = now
	e.stats.observed(p, &e.status)
	return &e.status
}

// recall returns the status for a line that has no time of its own.
func (e *Enricher) recall(p *process) *election.Status {
	if p.rereading {
		return nil
	}
	e.status = p.election.Status()
	return &e.status
}

// evicted is told of each process that max_streams pushes out.
func (e *Enricher) evicted(p *process) {
	e.stats.evicted.Inc()
	e.unsaved = e.unsaved || p.election != nil
	if len(p.stream.processes) == 0 {
		e.open.abandon(p.stream)
	}
}
