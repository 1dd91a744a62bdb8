package election

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/internal/match"
	"github.com/fluentbitklog/fluent-bit-klog/parser"
)

// DefaultRenewDeadline is that of kube-controller-manager, kube-scheduler and
// controller-runtime.
const DefaultRenewDeadline = 10 * time.Second

// Process is the election state of one process. The zero value is ready to
// use. Entries must be observed in the order in which they were logged.
type Process struct {
	// RenewDeadline is assumed unless the process logs its own.
	// Zero means DefaultRenewDeadline.
	RenewDeadline time.Duration

	facts
	leases   []lease
	revision uint64

	// Derived from leases, so that an ordinary entry needs no loop.
	foremost int // index of the lease that ordinary entries report
	held     int
}

// facts is what a process has said about itself as a whole. The JSON names are
// part of the state file's format.
type facts struct {
	Deadline time.Duration `json:"renew_deadline_ns,omitempty"`
	// DeadlineIsNew holds until the next election message. Flags are logged
	// before the start marker, which must not take them for the last run's.
	DeadlineIsNew bool   `json:"renew_deadline_is_new,omitempty"`
	Shutdown      bool   `json:"shutting_down,omitempty"`
	Identity      string `json:"identity,omitempty"`
}

// Observe takes the process's next entry, logged at the given time.
func (p *Process) Observe(entry *parser.Entry, at time.Time) Status {
	if r := rules.Find(entry); r != nil {
		m := read(r, entry)
		return p.observeMessage(&m, instant(at.UnixMicro()))
	}
	return p.Advance(at)
}

// Advance takes a line of the process that is known to say nothing of an
// election. Its time may still show that failing renewals have recovered.
func (p *Process) Advance(at time.Time) Status {
	if p.held > 0 && p.leases[p.foremost].State == RenewalFailing {
		return p.recoverOne(instant(at.UnixMicro()))
	}
	return p.Status()
}

// Status returns the present standing. Of several leases it reports the first
// that is RenewalFailing, or else Leader, Lost, Candidate or Stopped.
func (p *Process) Status() Status {
	if len(p.leases) == 0 || p.leases[p.foremost].State == Unknown {
		return Status{}
	}
	return p.statusOf(&p.leases[p.foremost])
}

// Leases yields each lease's namespace/name, which may be empty, and state.
func (p *Process) Leases() iter.Seq2[string, State] {
	return func(yield func(string, State) bool) {
		for i := range p.leases {
			if !yield(p.leases[i].Full, p.leases[i].State) {
				return
			}
		}
	}
}

// Revision grows whenever what MarshalJSON writes changes.
func (p *Process) Revision() uint64 { return p.revision }

func (p *Process) statusOf(l *lease) Status {
	return Status{State: l.State, Lease: l.Full, Leases: len(p.leases), Held: p.held}
}

func (p *Process) deadline() time.Duration {
	return cmp.Or(p.Deadline, p.RenewDeadline, DefaultRenewDeadline)
}

// recoverOne reports one recovery at most, as an entry has room for one change.
// Another lease's shows on the next entry.
func (p *Process) recoverOne(now instant) Status {
	for i := range p.leases {
		if l := &p.leases[i]; l.hasRecovered(&step{now: now, deadline: p.deadline()}) {
			l.State = Leader
			p.changed()
			status := p.statusOf(l)
			status.Event, status.Identity = EventRecovered, cmp.Or(l.Identity, p.Identity)
			status.Changed, status.From, status.Inferred = true, RenewalFailing, true
			return status
		}
	}
	return p.Status()
}

func (p *Process) observeMessage(m *message, now instant) Status {
	before := p.facts
	defer func() {
		if p.facts != before {
			p.revision++
		}
	}()

	switch m.kind {
	case processStarted:
		p.restart(m)
		return Status{}
	case shutdownBegan:
		p.Shutdown = true
		return p.recoverOne(now)
	case deadlineSet:
		p.Deadline, p.DeadlineIsNew = m.deadline(), true
		return p.recoverOne(now)
	}

	p.DeadlineIsNew = false
	if identity := m.captures[slotIdentity]; identity != nil {
		p.Identity = string(identity)
	}
	s := step{kind: m.kind, now: now, cause: causeOf(m.errorText()), timeout: m.timeout(), deadline: p.deadline(), shutdown: p.Shutdown}
	var status Status
	if l := p.leaseFor(m); l != nil {
		status = p.applyTo(l, m, &s)
	} else if status = p.unattributed(&s); status.Event == "" {
		return p.recoverOne(now)
	}

	if status.Event == EventError {
		status.Cause = s.cause
	}
	if holder := m.captures[slotHolder]; len(holder) <= match.MaxWordBytes {
		status.Holder = string(holder)
	}
	return status
}

func (p *Process) applyTo(l *lease, m *message, s *step) Status {
	before := *l
	inferred := l.hasRecovered(s)
	if inferred {
		l.State = Leader
	}
	from := l.State
	event := l.apply(s)

	if event == EventAttempt || event == EventStandby && from != Candidate {
		p.Shutdown = false
		if from != Unknown { // perhaps a new process, with a new identity
			p.Identity = ""
		}
	}
	if m.captures[slotIdentity] != nil {
		l.Identity = p.Identity
	}
	if *l != before {
		p.changed()
	}

	status := p.statusOf(l)
	status.Event, status.Inferred, status.Identity = event, inferred, cmp.Or(l.Identity, p.Identity)
	if event == EventLost {
		status.Cause = l.Failures.Cause
	}
	if l.State == from {
		from = before.State // the recovery is the only change, if there is one
	}
	if l.State == from {
		return status
	}
	status.Changed, status.From = true, from
	switch {
	case l.State == Leader && from == Candidate:
		status.Wait = s.now.since(before.AttemptedAt)
	case l.State == Lost:
		status.Tenure, status.Failing = s.now.since(l.AcquiredAt), s.now.since(l.Failures.First)
	case l.State == Stopped:
		status.Tenure = s.now.since(l.AcquiredAt)
	}
	return status
}

// unattributed reports a message whose lease is not known. It changes no state,
// and has no event if that would depend on the lease's state.
func (p *Process) unattributed(s *step) Status {
	status := p.Status()
	status.Lease, status.Identity = "", p.Identity
	switch s.kind {
	case lockError, fastPathError, releaseError, echoedError:
		status.Event = EventError
	case newLeader:
		status.Event = EventObserved
	case programStopped:
		p.Shutdown = true // so that each lease's own last line is no loss
	case heldByOther:
		if status.Event = EventStandby; p.held == len(p.leases) {
			status.Event = EventError
		}
	}
	return status
}

// restart forgets the last run of the program. k3s and the like run several
// programs in one process, where one's start says nothing of the others' leases.
func (p *Process) restart(m *message) {
	embedded := isK3s(m.captures[slotVersion])
	count := len(p.leases)
	p.leases = slices.DeleteFunc(p.leases, func(l lease) bool {
		if l.hasShortName(m.owns) {
			return true
		}
		wellKnown := l.hasShortName(controllerManagerLease) || l.hasShortName(schedulerLease)
		return !embedded && (m.owns == "" || !wellKnown)
	})
	if len(p.leases) != count {
		p.changed()
	}
	if len(p.leases) > 0 {
		return
	}
	if p.DeadlineIsNew {
		p.facts = facts{Deadline: p.Deadline, DeadlineIsNew: true}
	} else {
		p.facts = facts{}
	}
}
