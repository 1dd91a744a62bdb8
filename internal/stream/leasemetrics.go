package stream

import (
	"cmp"
	"regexp"

	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
	"github.com/fluentbitklog/fluent-bit-klog/plugin/metrics"
)

var (
	transitionsFamily = &metrics.Family{Name: "leader_transitions_total", Help: "Changes of election state, by the new state.", Labels: []string{"lease", "state"}}
	lossesFamily      = &metrics.Family{Name: "leader_losses_total", Help: "Leases lost.", Labels: []string{"lease", "cause"}}
	stateFamily       = &metrics.Family{Name: "leader_state", Help: "1 for the last known election state.", Labels: []string{"lease", "state"}, Gauge: true}
	evidenceFamily    = &metrics.Family{Name: "leader_last_evidence_timestamp_seconds", Help: "Time of the last line behind leader_state.", Labels: []string{"lease"}, Gauge: true}
)

const (
	// maxLeaseLabels bounds the label "lease", whose values come from logs.
	maxLeaseLabels = 100
	unknownLabel   = "unknown"
	otherLabel     = "other"
)

// plainLabel needs no escaping in any of Fluent Bit's metric formats.
var plainLabel = regexp.MustCompile(`^[\w.:/-]+$`)

// leaseMetrics is the metrics of all leases.
type leaseMetrics struct {
	set       *metrics.Set
	byLabel   map[string]*leaseSeries
	unsettled []*leaseSeries // whose gauges have changed in this chunk
}

func newLeaseMetrics(set *metrics.Set) leaseMetrics {
	return leaseMetrics{set: set, byLabel: make(map[string]*leaseSeries)}
}

// leaseSeries is the metrics of one lease. The arrays are indexed by state.
type leaseSeries struct {
	transitions, states [election.Stopped + 1]*metrics.Series
	losses              map[election.Cause]*metrics.Series
	evidence            *metrics.Series

	// shown is the process whose state the gauges show. Of several with the
	// lease, it is the last to change state or to speak while it leads.
	shown     *Process
	state     election.State
	at        int64 // of the evidence
	unsettled bool
}

// leaseGauge is a process's state towards a lease that has metrics.
type leaseGauge struct {
	lease *leaseSeries
	state election.State
}

func (m *leaseMetrics) transition(p *Process, status *election.Status) {
	lease := m.lease(status.Lease)
	lease.shown = p
	lease.transitions[status.State].Inc()
	if status.State == election.Lost {
		cmp.Or(lease.losses[status.Cause], lease.losses[""]).Inc()
	}
}

// changed must follow a change in p's election state.
func (m *leaseMetrics) changed(p *Process) {
	for _, c := range p.gauges { // a restart may have dropped a lease
		if c.lease.shown == p {
			m.show(c.lease, election.Unknown, p.seenAt)
		}
	}
	p.gauges = make([]leaseGauge, 0, 1)
	for name, state := range p.election.Leases() {
		p.gauges = append(p.gauges, leaseGauge{m.lease(name), state})
	}
}

// spoke takes a record of p as evidence of its state.
func (m *leaseMetrics) spoke(p *Process) {
	for _, c := range p.gauges {
		if l := c.lease; l.shown == p || l.shown == nil || c.state.Leading() {
			l.shown = p
			m.show(l, c.state, p.seenAt)
		}
	}
}

// restored shows a state from before this Table, unless a later one is known.
func (m *leaseMetrics) restored(p *Process) {
	for name, state := range p.election.Leases() {
		if l := m.lease(name); p.seenAt >= l.at {
			m.show(l, state, p.seenAt)
		}
	}
}

func (m *leaseMetrics) show(l *leaseSeries, state election.State, at int64) {
	if l.state, l.at = state, at; !l.unsettled {
		l.unsettled, m.unsettled = true, append(m.unsettled, l)
	}
}

// settle brings the gauges up to date, once a chunk.
func (m *leaseMetrics) settle() {
	for _, l := range m.unsettled {
		for state := election.Candidate; state <= election.Stopped; state++ {
			if state == l.state {
				l.states[state].Set(1)
			} else {
				l.states[state].Set(0)
			}
		}
		l.evidence.Set(float64(l.at) / microsPerSecond)
		l.unsettled = false
	}
	m.unsettled = m.unsettled[:0]
}

// lease returns a lease's metrics. They all start at 0 when it is first seen,
// since increase() misses a counter that appears at 1.
func (m *leaseMetrics) lease(name string) *leaseSeries {
	label := cmp.Or(name, unknownLabel)
	if m.byLabel[label] == nil && name != "" && (len(m.byLabel) >= maxLeaseLabels || !plainLabel.MatchString(name)) {
		label = otherLabel
	}
	if l := m.byLabel[label]; l != nil {
		return l
	}

	l := &leaseSeries{losses: make(map[election.Cause]*metrics.Series), evidence: m.set.New(evidenceFamily, label)}
	for state := election.Candidate; state <= election.Stopped; state++ {
		l.transitions[state] = m.set.New(transitionsFamily, label, state.String())
		l.states[state] = m.set.New(stateFamily, label, state.String())
	}
	for _, cause := range append(election.LossCauses(), "") {
		l.losses[cause] = m.set.New(lossesFamily, label, cmp.Or(string(cause), unknownLabel))
	}
	m.byLabel[label] = l
	return l
}
