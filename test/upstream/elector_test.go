package upstream

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/klog/v2"

	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
)

var (
	errEtcd    = errors.New("etcdserver: request timed out")
	errRefused = errors.New("dial tcp 10.96.0.1:443: connect: connection refused")
)

// eachLog runs test on a fake clock for each format, at the default verbosity
// and at one that shows every round.
func eachLog(t *testing.T, test func(*testing.T, setup)) {
	for format, newLogger := range map[string]func(io.Writer, int) klog.Logger{"text": textLogger, "json": jsonLogger} {
		for _, verbosity := range []int{0, 5} {
			t.Run(fmt.Sprintf("%s,v=%d", format, verbosity), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					time.Sleep(time.Until(time.Date(2026, time.March, 10, 9, 0, 0, 0, time.UTC)))
					test(t, setup{newLogger: newLogger, verbosity: verbosity})
				})
			})
		}
	}
}

// history lists the states that a replica went through, each with the cause
// that came with it, and with a "?" if it was inferred.
func (r *replica) history() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	var states []string
	for _, change := range r.changes {
		state := change.State.String()
		if change.Inferred {
			state += "?"
		}
		if change.Cause != "" {
			state += ":" + string(change.Cause)
		}
		states = append(states, state)
	}
	return strings.Join(states, " ")
}

func TestElector(t *testing.T) {
	for _, c := range []struct {
		name           string
		release        bool
		fault          func(*replica) // comes after 21 s of leading, between two rounds
		quiet, verbose string         // the history from then on; verbose if it differs
	}{
		{
			name:    "blip",
			fault:   func(r *replica) { r.lock.setFault(errEtcd); r.work(6); r.lock.setFault(nil) },
			quiet:   "renewal_failing:etcd_timeout leader?",
			verbose: "renewal_failing:etcd_timeout leader",
		},
		{
			name: "loss", release: true,
			fault: func(r *replica) { r.lock.setFault(errEtcd); r.work(4); r.lock.setFault(errRefused) },
			quiet: "renewal_failing:etcd_timeout lost:etcd_timeout",
		},
		{
			name:  "loss to a hung request",
			fault: func(r *replica) { r.lock.setFault(errHang) },
			quiet: "renewal_failing:deadline_exceeded lost:deadline_exceeded",
		},
		{
			name:    "rival",
			fault:   func(r *replica) { r.lock.giveTo("b_2") },
			quiet:   "lost",
			verbose: "renewal_failing:conflict lost:conflict",
		},
		{name: "shutdown", release: true, fault: func(r *replica) { r.shutDown() }, quiet: "stopped"},
		{
			name: "shutdown that cannot release", release: true,
			fault: func(r *replica) { r.lock.setFault(errRefused); r.shutDown() },
			quiet: "stopped:connection_refused",
		},
		{
			name:  "shutdown during a request",
			fault: func(r *replica) { r.lock.setFault(errHang); r.work(4); r.shutDown() },
			quiet: "stopped",
		},
		{
			name:  "shutdown while renewals fail",
			fault: func(r *replica) { r.lock.setFault(errEtcd); r.work(4); r.shutDown() },
			quiet: "renewal_failing:etcd_timeout stopped",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			eachLog(t, func(t *testing.T, s setup) {
				s.release = c.release
				r := startReplica(t, s, new(memoryLock))
				r.work(21)
				c.fault(r)
				r.work(60)

				want := c.quiet
				if s.verbosity > 0 && c.verbose != "" {
					want = c.verbose
				}
				if got := r.history(); got != "candidate leader "+want {
					t.Errorf("got %s, want candidate leader %s", got, want)
				}
				if last := r.changes[len(r.changes)-1]; last.Lease != "ops/demo" || last.Identity != "a_1" {
					t.Errorf("got the lease %q and the identity %q", last.Lease, last.Identity)
				}
			})
		})
	}
}

func TestStandbyOutlastsErrorsAndARival(t *testing.T) {
	eachLog(t, func(t *testing.T, s setup) {
		lock := new(memoryLock)
		lock.giveTo("b_2")
		r := startReplica(t, s, lock)
		r.work(5)
		lock.setFault(errRefused)
		r.work(15)
		lock.setFault(nil)
		r.work(30)

		if got := r.history(); got != "candidate leader" {
			t.Fatalf("got %s", got)
		}
		// The rival's lease lasts 30 s, and tries are at most 4.4 s apart.
		if wait := r.changes[1].Wait; !wait.Known || wait.Duration < 30*time.Second || wait.Duration > 35*time.Second {
			t.Errorf("waited %+v", wait)
		}
	})
}

func TestRandomFaults(t *testing.T) {
	eachLog(t, func(t *testing.T, s setup) {
		s.again = true
		r, dice := startReplica(t, s, new(memoryLock)), random{rand.New(rand.NewPCG(*seed, 0))}
		for range 100 {
			if r.work(1 + dice.IntN(40)); dice.IntN(5) == 0 {
				r.lock.giveTo("b_2")
				continue
			}
			r.lock.setFault(pick(dice, []error{errEtcd, errRefused}))
			r.work(1 + dice.IntN(20))
			r.lock.setFault(nil)
		}
		r.work(60) // long enough to win again

		losses := 0
		for _, change := range r.changes {
			if change.State == election.Lost {
				losses++
			}
		}
		if losses == 0 || losses != r.terms-1 {
			t.Errorf("%d losses between %d terms", losses, r.terms)
		}
	})
}
