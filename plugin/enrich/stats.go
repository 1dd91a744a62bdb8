package enrich

import (
	"cmp"
	"regexp"

	"github.com/fluentbitklog/fluent-bit-klog/parser"
	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
	"github.com/fluentbitklog/fluent-bit-klog/plugin/metrics"
)

var (
	recordsFamily = &metrics.Family{Name: "records_total", Help: "Records recognised as klog.", Labels: []string{"severity"}}
	skippedFamily = &metrics.Family{Name: "skipped_records_total", Help: "Records passed on unchanged."}
	partialFamily = &metrics.Family{Name: "partial_records_total", Help: "Records marked klog_partial."}
	faultsFamily  = &metrics.Family{Name: "faults_total", Help: "Chunks passed on untouched after a fault, and troubles with the state file.", Labels: []string{"kind"}}
	streamsFamily = &metrics.Family{Name: "streams", Help: "Processes remembered.", Gauge: true}
	evictedFamily = &metrics.Family{Name: "evicted_streams_total", Help: "Processes forgotten because of max_streams."}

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

// stats is an Enricher's metrics.
type stats struct {
	set metrics.Set

	bySeverity                       [parser.Fatal + 1]*metrics.Series
	skipped, partial                 *metrics.Series
	panics, unreadable, stateTrouble *metrics.Series
	streams, evicted                 *metrics.Series

	leases    map[string]*leaseStats // by label
	unsettled []*leaseStats          // whose gauges have changed in this chunk
}

// leaseStats is the metrics of one lease. The arrays are indexed by state.
type leaseStats struct {
	transitions, states [election.Stopped + 1]*metrics.Series
	losses              map[election.Cause]*metrics.Series
	evidence            *metrics.Series

	// shown is the process whose state the gauges show. Of several with the
	// lease, it is the last to change state or to speak while it leads.
	shown     *process
	state     election.State
	at        int64 // of the evidence
	unsettled bool
}

// claim is a process's state towards a lease that has metrics.
type claim struct {
	lease *leaseStats
	state election.State
}

func newStats() *stats {
	s := &stats{leases: make(map[string]*leaseStats)}
	for severity := range s.bySeverity {
		s.bySeverity[severity] = s.set.New(recordsFamily, cmp.Or(parser.Severity(severity).String(), unknownLabel))
	}
	s.skipped, s.partial = s.set.New(skippedFamily), s.set.New(partialFamily)
	s.panics = s.set.New(faultsFamily, "panic")
	s.unreadable = s.set.New(faultsFamily, "unreadable_chunk")
	s.stateTrouble = s.set.New(faultsFamily, "state_file")
	s.streams, s.evicted = s.set.New(streamsFamily), s.set.New(evictedFamily)
	return s
}

func (s *stats) enriched(entry *parser.Entry) {
	s.bySeverity[entry.Severity].Inc()
	if entry.Partial {
		s.partial.Inc()
	}
}

func (s *stats) transition(p *process, status *election.Status) {
	lease := s.lease(status.Lease)
	lease.shown = p
	lease.transitions[status.State].Inc()
	if status.State == election.Lost {
		cmp.Or(lease.losses[status.Cause], lease.losses[""]).Inc()
	}
}

// changed must follow a change in p's election state.
func (s *stats) changed(p *process) {
	for _, c := range p.claims { // a restart may have dropped a lease
		if c.lease.shown == p {
			s.show(c.lease, election.Unknown, p.seenAt)
		}
	}
	p.claims = p.onlyClaim[:0]
	for name, state := range p.election.Leases() {
		p.claims = append(p.claims, claim{s.lease(name), state})
	}
}

// spoke takes a record of p as evidence of its state.
func (s *stats) spoke(p *process) {
	for _, c := range p.claims {
		if l := c.lease; l.shown == p || l.shown == nil || c.state.Leading() {
			l.shown = p
			s.show(l, c.state, p.seenAt)
		}
	}
}

// restored shows a state from before this Enricher, unless a later one is known.
func (s *stats) restored(p *process) {
	for name, state := range p.election.Leases() {
		if l := s.lease(name); p.seenAt >= l.at {
			s.show(l, state, p.seenAt)
		}
	}
}

func (s *stats) show(l *leaseStats, state election.State, at int64) {
	if l.state, l.at = state, at; !l.unsettled {
		l.unsettled, s.unsettled = true, append(s.unsettled, l)
	}
}

// settle brings the gauges up to date, once a chunk.
func (s *stats) settle(streams int) {
	s.streams.Set(float64(streams))
	for _, l := range s.unsettled {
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
	s.unsettled = s.unsettled[:0]
}

// lease returns a lease's metrics. They all start at 0 when it is first seen,
// since increase() misses a counter that appears at 1.
func (s *stats) lease(name string) *leaseStats {
	label := cmp.Or(name, unknownLabel)
	if s.leases[label] == nil && name != "" && (len(s.leases) >= maxLeaseLabels || !plainLabel.MatchString(name)) {
		label = otherLabel
	}
	if l := s.leases[label]; l != nil {
		return l
	}

	l := &leaseStats{losses: make(map[election.Cause]*metrics.Series), evidence: s.set.New(evidenceFamily, label)}
	for state := election.Candidate; state <= election.Stopped; state++ {
		l.transitions[state] = s.set.New(transitionsFamily, label, state.String())
		l.states[state] = s.set.New(stateFamily, label, state.String())
	}
	for _, cause := range append(election.LossCauses(), "") {
		l.losses[cause] = s.set.New(lossesFamily, label, cmp.Or(string(cause), unknownLabel))
	}
	s.leases[label] = l
	return l
}
