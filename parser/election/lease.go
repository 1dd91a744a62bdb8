package election

import (
	"strings"
	"time"
)

const (
	// noRecoveryLimit is how long after the last error "failed to renew lease"
	// still belongs to it. It is 1.5 times the longest deadline in common use.
	noRecoveryLimit = 6 * time.Minute
	// correctionLimit is how soon that line must follow a stop that was only
	// presumed, to turn it into a loss.
	correctionLimit = 5 * time.Second
)

// lease is the state machine for one lease of one process. The JSON names are
// part of the state file's format.
type lease struct {
	leaseName
	State    State  `json:"state"`
	Identity string `json:"identity,omitempty"`

	AttemptedAt    instant `json:"attempted_at,omitempty"`
	AcquiredAt     instant `json:"acquired_at,omitempty"`
	CanceledAt     instant `json:"canceled_at,omitempty"`      // a request was canceled: a sign of shutdown
	PresumedStopAt instant `json:"presumed_stop_at,omitempty"` // Stopped, by a line that a loss prints too
	RenewFailedAt  instant `json:"renew_failed_at,omitempty"`

	Failures failures `json:"failures,omitzero"`
}

// failures is the latest run of failed renewals. It outlives an inferred
// recovery, which may yet prove wrong.
type failures struct {
	First   instant       `json:"first_at,omitempty"` // unset while the state is Unknown
	Last    instant       `json:"last_at,omitempty"`
	Cause   Cause         `json:"cause,omitempty"` // the first informative one
	Timeout time.Duration `json:"request_timeout_ns,omitempty"`
}

// step is one message, and what its process knows, as a lease needs them.
type step struct {
	kind     kind
	now      instant
	cause    Cause
	timeout  time.Duration
	deadline time.Duration
	shutdown bool // the process has said that it is shutting down
}

// hasShortName reports whether the lease is called name, in any namespace.
func (n leaseName) hasShortName(name string) bool {
	return name != "" && (n.Short == name || n.Full[strings.IndexByte(n.Full, '/')+1:] == name)
}

// window is the silence after which failing renewals must have recovered:
// a round that fails says so within the deadline.
func (l *lease) window(deadline time.Duration) time.Duration {
	return max(deadline, 2*l.Failures.Timeout) * 3 / 2
}

// failuresCount reports whether the last run of failures still bears on s.
func (l *lease) failuresCount(s *step) bool {
	limit := l.window(s.deadline)
	if s.kind == renewFailed {
		limit = max(limit, noRecoveryLimit)
	}
	return s.now.within(limit, l.Failures.Last)
}

func (l *lease) hasRecovered(s *step) bool {
	return l.State == RenewalFailing && !l.failuresCount(s)
}

// apply moves the lease on by one message, and returns the message's event.
func (l *lease) apply(s *step) Event {
	switch s.kind {
	case attempt:
		// An earlier term ended, seen or not, and this may be a new process.
		*l = lease{leaseName: l.leaseName, State: Candidate, AttemptedAt: s.now}
		return EventAttempt
	case standby:
		if l.State != Candidate {
			*l = lease{leaseName: l.leaseName, State: Candidate}
		}
		return EventStandby
	case acquired:
		if l.State != Leader {
			l.lead(s.now)
		}
		return EventAcquired
	case becameLeader:
		if l.State == Unknown || l.State == Candidate {
			l.lead(s.now)
		}
		return EventAcquired
	case renewed:
		if !l.State.Leading() {
			l.AcquiredAt = 0
		}
		l.lead(l.AcquiredAt)
		return EventRenewed
	case lockError, fastPathError:
		l.fail(s)
		return EventError
	case leaseUnusable, heldByOther, endOfTerm:
		if l.State != Unknown || s.kind == endOfTerm {
			l.fail(s)
		}
		if l.State.Leading() {
			return EventError
		}
		return EventStandby
	case releaseError:
		if l.State == Unknown || l.State.Leading() {
			l.State = Stopped
		}
		return EventError
	case echoedError:
		return EventError
	case newLeader:
		return EventObserved
	}

	l.end(s)
	switch l.State {
	case Lost:
		return EventLost
	case Stopped:
		return EventStopped
	}
	return ""
}

func (l *lease) lead(since instant) {
	*l = lease{leaseName: l.leaseName, Identity: l.Identity, State: Leader, AcquiredAt: since}
}

// fail takes an error, which acquiring and renewing print alike.
func (l *lease) fail(s *step) {
	if l.State != Unknown && !l.State.Leading() {
		return
	}
	if s.cause == causeCanceled {
		l.CanceledAt = s.now
		return
	}
	l.CanceledAt = 0                             // the elector still runs, so that was no shutdown
	if s.shutdown && l.State != RenewalFailing { // handing the lease back, not renewing it
		return
	}
	if l.State == Leader || !l.failuresCount(s) {
		l.Failures = failures{}
	}
	if l.State == Leader || s.kind == fastPathError || s.kind == endOfTerm {
		l.State = RenewalFailing
	}
	f := &l.Failures
	if f.First == 0 && l.State == RenewalFailing {
		f.First = s.now
	}
	if f.Cause == "" {
		f.Cause = s.cause
	}
	f.Last, f.Timeout = max(f.Last, s.now), max(f.Timeout, s.timeout)
}

// end takes a message that says that the term, or the campaign, is over.
func (l *lease) end(s *step) {
	if s.kind == renewFailed {
		l.RenewFailedAt = s.now
	}
	if l.State == Lost {
		return
	}
	shutdown := s.shutdown || s.now.within(l.window(s.deadline), l.CanceledAt)
	next := Stopped
	switch s.kind {
	case renewFailed:
		// From v0.18 to v0.31 a loss and a shutdown give the same error.
		canceled := s.cause == causeCanceled || shutdown && s.cause != causeDeadlineExceeded
		if !canceled && (l.State != Stopped || s.now.within(correctionLimit, l.PresumedStopAt)) {
			next = Lost
		}
		l.PresumedStopAt = 0
	case stoppedLeading, programEnded:
		switch {
		case l.State == Candidate && s.kind == stoppedLeading: // late, from an earlier term
			next = Candidate
		case l.State == RenewalFailing && !shutdown:
			next = Lost
		case l.State == Unknown || l.State.Leading():
			l.PresumedStopAt = s.now
		}
	case programLost:
		if l.State != Candidate {
			next = Lost
		}
	}
	if next == Lost && !l.failuresCount(s) {
		l.Failures = failures{}
	}
	l.State = next
}
