package stream

import (
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
)

// shownState is what a lease's gauges say. Of several processes with the lease,
// they show the last to change state or to speak while it leads. That goes by the
// lines' times: after a restart, tail may read a new container's file before the old one's.
type shownState struct {
	process    *Process
	state      election.State
	claimedAt  int64 // of the line by which process is shown
	evidenceAt int64
	unsettled  bool
}

// leaseGauge is a process's state towards a lease that has metrics.
type leaseGauge struct {
	lease *leaseSeries
	state election.State
}

// maxClockSkew is how far a line may be ahead of the agent's clock and still count as past.
const maxClockSkew = time.Minute

// supersedes reports whether a line's time is the later. A time in the future is
// from a wrong clock, and must not hide what follows.
func (m *leaseMetrics) supersedes(at, known int64) bool {
	return at >= known || known > m.clock.now()+maxClockSkew.Microseconds()
}

// changed must follow a change in p's election state.
func (m *leaseMetrics) changed(p *Process) {
	m.withdraw(p) // a restart may have dropped a lease
	if p.gauges = []leaseGauge{}; m.unread {
		return
	}
	for name, state := range p.election.Leases() {
		p.gauges = append(p.gauges, leaseGauge{m.lease(p.namespace, name), state})
	}
}

// withdraw clears the gauges that show p.
func (m *leaseMetrics) withdraw(p *Process) {
	for _, g := range p.gauges {
		if g.lease.shown.process == p {
			m.show(g.lease, p, election.Unknown, p.changedAt)
		}
	}
	p.gauges = nil
}

// spoke takes a record of p as evidence of its state.
func (m *leaseMetrics) spoke(p *Process) {
	for _, g := range p.gauges {
		var claimedAt int64
		if g.state.Leading() {
			claimedAt = p.seenAt
		} else if g.state != election.Unknown {
			claimedAt = p.changedAt
		}
		if shown := &g.lease.shown; shown.process == p || m.supersedes(claimedAt, shown.claimedAt) {
			m.show(g.lease, p, g.state, claimedAt)
		}
	}
}

// restored shows a state from before this Table, unless a later one is known.
func (m *leaseMetrics) restored(p *Process) {
	m.changed(p)
	m.spoke(p)
}

func (m *leaseMetrics) show(l *leaseSeries, p *Process, state election.State, claimedAt int64) {
	if !l.shown.unsettled {
		m.unsettled = append(m.unsettled, l)
	}
	l.shown.process, l.shown.state, l.shown.claimedAt, l.shown.evidenceAt, l.shown.unsettled = p, state, claimedAt, p.seenAt, true
}

// settle brings the gauges up to date, once a chunk.
func (m *leaseMetrics) settle() {
	for _, l := range m.unsettled {
		for state := election.Candidate; state <= election.Stopped; state++ {
			if state == l.shown.state {
				l.states[state].Set(1)
			} else {
				l.states[state].Set(0)
			}
		}
		l.evidence.Set(float64(l.shown.evidenceAt) / microsPerSecond)
		l.shown.unsettled = false
	}
	m.unsettled = m.unsettled[:0]
}
