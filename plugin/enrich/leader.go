package enrich

import (
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/parser"
	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
)

// observe passes an entry to its process's election, and returns the status
// after it, which lasts until the next record. noTime means the record's time.
func (e *Enricher) observe(p *process, entry *parser.Entry, at int64) *election.Status {
	concerns := election.Concerns(entry)
	if p.election == nil {
		if !concerns {
			return nil
		}
		p.election = new(election.Process)
	}
	if at == noTime {
		at = e.events.UnixMicro()
	}
	if p.rereading = at < p.restoredAt; p.rereading {
		return nil
	}
	p.seenAt = at
	if p.claims == nil { // new, or restored
		p.standing = e.writer.standingOf(p.election)
		e.stats.changed(p)
		e.stats.spoke(p)
	}
	status := &p.standing.Status
	if concerns || status.State == election.RenewalFailing { // or else nothing can change
		status = e.advance(p, entry, concerns, at)
	}
	e.stats.spoke(p)
	return status
}

func (e *Enricher) advance(p *process, entry *parser.Entry, concerns bool, at int64) *election.Status {
	revision := p.election.Revision()
	p.election.RenewDeadline = e.options.renewDeadline
	if concerns {
		e.status = p.election.Observe(entry, time.UnixMicro(at))
	} else if e.status = p.election.Advance(time.UnixMicro(at)); !e.status.Changed {
		return &p.standing.Status
	}
	if p.election.Revision() != revision {
		p.standing, p.changedAt, e.unsaved = e.writer.standingOf(p.election), max(p.changedAt, at), true
		e.streams.rerank(p)
		e.stats.changed(p)
	}
	if e.status.Changed {
		e.stats.transition(p, &e.status)
	}
	return &e.status
}

// evicted is told of each process that max_streams pushes out.
func (e *Enricher) evicted(p *process) {
	e.stats.evicted.Inc()
	e.unsaved = e.unsaved || p.election != nil
	if len(p.stream.processes) == 0 {
		e.open.abandon(p.stream)
		e.tagStream = nil
	}
}
