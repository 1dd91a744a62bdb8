package stream

import (
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/parser"
	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
)

// Observe passes an entry to its process's election. It returns the status after
// it, which lasts until the next record, or nil if there is none.
func (t *Table) Observe(p *Process, entry *parser.Entry, at int64) *election.Status {
	concerns := election.Concerns(entry)
	if p.election == nil {
		if !concerns {
			return nil
		}
		p.election = new(election.Process)
	}
	if p.rereading = at < p.restoredAt; p.rereading {
		return nil
	}
	p.seenAt = at
	if p.gauges == nil { // new, or restored
		t.leases.changed(p)
		t.leases.spoke(p)
	}

	revision := p.election.Revision()
	p.election.RenewDeadline = t.config.RenewDeadline
	if concerns {
		t.status = p.election.Observe(entry, time.UnixMicro(at))
	} else {
		t.status = p.election.Advance(time.UnixMicro(at))
	}
	if p.election.Revision() != revision {
		t.changed(p, at)
	}
	if t.status.Changed {
		t.leases.transition(p, &t.status)
	}
	t.leases.spoke(p)
	return &t.status
}

// Status is Observe for a line that has no time and says nothing of an election.
func (t *Table) Status(p *Process) *election.Status {
	if p.rereading {
		return nil
	}
	t.status = p.election.Status()
	return &t.status
}

// changed must follow a change in what p's election saves.
func (t *Table) changed(p *Process, at int64) {
	p.changedAt = max(p.changedAt, at)
	t.unsaved.add(p)
	t.cache.recharge(p)
	t.leases.changed(p)
}
