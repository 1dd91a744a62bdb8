package election

import (
	"strings"
	"testing"
)

func TestTransitions(t *testing.T) {
	// want has the next state for each of: unknown, candidate, leader,
	// renewal_failing, lost, stopped. Its letters are in the same order.
	const letters = "UCLFXS"
	for _, row := range []struct{ want, line string }{
		{"U U U U U U", `I "Starting" version="v1.34.3"`},
		{"C C C C C C", attemptLine},
		{"C C C C C C", "I failed to acquire lease ops/demo"},
		{"L L L L L L", acquiredLine},
		{"L L L F X S", eventLine("a_1 became leader")},
		{"L L L L L L", "I successfully renewed lease ops/demo"},
		{"U C F F X S", errorLine},
		{"U C L F X S", canceledLine},
		{"U C F F X S", "I lease lock not found: ops/demo"},
		{"U C F F X S", "I lock has expired: ops/demo"},
		{"F C F F X S", "E Failed to update lock optimistically: Unauthorized, falling back to slow path"},
		{"U C L F X S", "E Failed to update lock optimistically: context canceled, falling back to slow path"},
		{"U C F F X S", "I lock is held by b_2 and has not yet expired"},
		{"F C F F X S", "I lock is marked as 'end of term': ops/demo"},
		{"X X X X X S", lossLine},
		{"S S S S X S", stopLine},
		{"S C S X X S", eventLine("a_1 stopped leading")},
		{"X S X X X X", "F leaderelection lost"},
		{"S S S X X S", "W leader election lost"},
		{"S S S S X S", `I "Requested to terminate, exiting"`},
		{"U S S S X S", managerStopLine},
		{"S C S X X S", "E Failed to release lock: Unauthorized"},
		{"U C L F X S", "I new leader elected: b_2"},
		{"U C L F X S", shutdownLine},
	} {
		for i, letter := range strings.Fields(row.want) {
			from, want := states[i], states[strings.Index(letters, letter)]
			p := processIn(t, from)
			got := observe(t, p, 4, row.line)
			changed := want != from && want != Unknown
			if got.State != want || p.Status().State != want || got.Changed != changed || changed && got.From != from {
				t.Errorf("%v: %s\n got %s, want %v", from, row.line, describe(got), want)
			}
		}
	}
}

func TestOnlyFailingRenewalsRecover(t *testing.T) {
	for _, from := range states {
		want := from
		if from == RenewalFailing {
			want = Leader
		}
		if got := observe(t, processIn(t, from), 3600, ordinaryLine); got.State != want || got.Inferred != (want != from) {
			t.Errorf("%v: an hour later got %s, want %v", from, describe(got), want)
		}
	}
}

func TestTerms(t *testing.T) {
	const ranOutLine = "I failed to renew lease ops/demo: failed to tryAcquireOrRenew context deadline exceeded"
	tell(t, []story{
		{"won and lost", Unknown, []scene{
			{0, ordinaryLine, "unknown"},
			{1, attemptLine, "candidate event=attempt from=unknown"},
			{2, "I lock is held by b_2 and has not yet expired", "candidate event=standby holder=b_2"},
			{3, "E error retrieving resource lock ops/demo: Unauthorized", "candidate event=error cause=unauthorized"},
			{17, acquiredLine, "leader event=acquired from=candidate wait=16s"},
			{17, eventLine("a_1 became leader"), "leader event=acquired identity=a_1"},
			{18, ordinaryLine, "leader"},
			{20, "E Failed to update lock: resource name may not be empty", "renewal_failing event=error from=leader identity=a_1"},
			{22, errorLine, "renewal_failing event=error cause=etcd_timeout identity=a_1"},
			{29, "E Failed to update lock: context deadline exceeded", "renewal_failing event=error cause=deadline_exceeded identity=a_1"},
			{30, lossLine, "lost event=lost from=renewal_failing cause=etcd_timeout identity=a_1 tenure=13s failing=10s"},
			{30, "F leaderelection lost", "lost event=lost cause=etcd_timeout identity=a_1"},
			{900, eventLine("a_1 stopped leading"), "lost event=lost cause=etcd_timeout identity=a_1"},
		}},
		{"the event comes first, and twice", Candidate, []scene{
			{5, eventLine("a_1 became leader"), "leader event=acquired from=candidate identity=a_1 wait=5s"},
			{6, acquiredLine, "leader event=acquired identity=a_1"},
			{7, eventLine("a_1 became leader"), "leader event=acquired identity=a_1"},
			{9, stopLine, "stopped event=stopped from=leader identity=a_1 tenure=4s"},
		}},
		{"a loss with no error has no cause", Leader, []scene{
			{30, "I failed to renew lease ops/demo: context deadline exceeded", "lost event=lost from=leader tenure=29s"},
		}},
		{"a rival holds the lease", Leader, []scene{
			{10, "I lock is held by b_2 and has not yet expired", "renewal_failing event=error from=leader holder=b_2"},
			{20, lossLine, "lost event=lost from=renewal_failing tenure=19s failing=10s"},
		}},
		{"a start that was not seen gives no duration", Unknown, []scene{
			{0, "I failed to acquire lease ops/demo", "candidate event=standby from=unknown"},
			{5, "I successfully renewed lease ops/demo", "leader event=renewed from=candidate"},
			{9, lossLine, "lost event=lost from=leader"},
		}},
		{"a failed release ends failing renewals", RenewalFailing, []scene{
			{12, "E Failed to release lock: Unauthorized", "lost event=lost from=renewal_failing cause=etcd_timeout tenure=11s failing=10s"},
		}},
		{"an old loss line gives the only cause", Leader, []scene{
			{9, ranOutLine, "lost event=lost from=leader cause=deadline_exceeded tenure=8s"},
			{9, "F leaderelection lost", "lost event=lost cause=deadline_exceeded"},
		}},
		{"and displaces no other", RenewalFailing, []scene{
			{9, ranOutLine, "lost event=lost from=renewal_failing cause=etcd_timeout tenure=8s failing=7s"},
		}},
		{"joined during the trouble", Unknown, []scene{
			{0, errorLine, "unknown event=error cause=etcd_timeout"},
			{1, ordinaryLine, "unknown"},
			{5, lossLine, "lost event=lost from=unknown cause=etcd_timeout"},
		}},
		{"joined long after an error", Unknown, []scene{
			{0, errorLine, ""},
			{361, lossLine, "lost event=lost from=unknown"},
		}},
		{"a loss line with no lease known", Unknown, []scene{
			{0, "F leaderelection lost", "lost lease= event=lost from=unknown"},
			{1, ordinaryLine, "lost lease="},
		}},
	})
}

func TestShutdownIsNoLoss(t *testing.T) {
	tell(t, []story{
		{"a canceled request", Leader, []scene{
			{30, canceledLine, "leader event=error cause=canceled"},
			{30, lossLine, "stopped event=stopped from=leader tenure=29s"},
		}},
		{"a request canceled long ago", Leader, []scene{
			{30, canceledLine, ""},
			{90, lossLine, "lost event=lost from=leader tenure=1m29s"},
		}},
		{"a marker", Leader, []scene{
			{30, shutdownLine, "leader"},
			{31, errorLine, "leader event=error cause=etcd_timeout"},
			{32, lossLine, "stopped event=stopped from=leader tenure=31s"},
			{32, "W leader election lost", "stopped event=stopped"},
		}},
		{"a marker while renewals fail", RenewalFailing, []scene{
			{4, shutdownLine, "renewal_failing"},
			{5, "W leader election lost", "stopped event=stopped from=renewal_failing tenure=4s"},
		}},
		{"the deadline passed in spite of a marker", RenewalFailing, []scene{
			{4, shutdownLine, ""},
			{12, "I failed to renew lease ops/demo: context deadline exceeded", "lost event=lost from=renewal_failing cause=etcd_timeout tenure=11s failing=10s"},
		}},
		{"a failed release after a marker", RenewalFailing, []scene{
			{4, shutdownLine, ""},
			{5, "E Failed to release lock: Unauthorized", "stopped event=error from=renewal_failing cause=unauthorized tenure=4s"},
		}},
		{"a marker does not outlive its process", Leader, []scene{
			{4, shutdownLine, ""}, {10, attemptLine, ""}, {11, acquiredLine, ""},
			{20, lossLine, "lost event=lost from=leader tenure=9s"},
		}},
		{"a presumed stop proves a loss", Leader, []scene{
			{30, eventLine("a_1 stopped leading"), "stopped event=stopped from=leader identity=a_1 tenure=29s"},
			{30, lossLine, "lost event=lost from=stopped identity=a_1 tenure=29s"},
		}},
		{"a presumed stop stands after a cancel", Leader, []scene{
			{30, "F stopped leading", ""}, {30, stopLine, "stopped event=stopped"},
		}},
		{"a presumed stop stands after a while", Leader, []scene{
			{30, "F stopped leading", ""}, {60, lossLine, "stopped event=stopped"},
		}},
	})
}

func TestRecovery(t *testing.T) {
	const recovered = "leader event=recovered from=renewal_failing inferred"
	// The error that processIn logs is at second 2.
	tell(t, []story{
		{"after more than 1.5 deadlines", RenewalFailing, []scene{
			{17, ordinaryLine, "renewal_failing"},
			{17.001, ordinaryLine, recovered},
			{18, ordinaryLine, "leader"},
		}},
		{"counted from the last error", RenewalFailing, []scene{
			{10, errorLine, ""}, {9, errorLine, ""},
			{25, ordinaryLine, "renewal_failing"},
			{26, ordinaryLine, recovered},
		}},
		{"a logged renewal needs no inference", RenewalFailing, []scene{
			{4, "I successfully renewed lease ops/demo", "leader event=renewed from=renewal_failing"},
			{30, lossLine, "lost event=lost from=leader tenure=29s"},
		}},
		{"an election line keeps its event", RenewalFailing, []scene{
			{60, "I new leader elected: a_1", "leader event=observed from=renewal_failing inferred holder=a_1"},
		}},
		{"a shutdown marker shows it too", RenewalFailing, []scene{{60, shutdownLine, recovered}}},
		{"a new error opens a new run", RenewalFailing, []scene{
			{60, "E Failed to update lock: Unauthorized", "renewal_failing event=error from=leader inferred cause=unauthorized"},
			{65, lossLine, "lost event=lost from=renewal_failing cause=unauthorized tenure=1m4s failing=5s"},
		}},
		{"an old error does not make a stop a loss", RenewalFailing, []scene{
			{60, "W leader election lost", "stopped event=stopped from=leader inferred tenure=59s"},
		}},
		{"a loss within six minutes disproves it", RenewalFailing, []scene{
			{362, lossLine, "lost event=lost from=renewal_failing cause=etcd_timeout tenure=6m1s failing=6m0s"},
		}},
		{"even after it was reported", RenewalFailing, []scene{
			{30, ordinaryLine, recovered},
			{100, lossLine, "lost event=lost from=leader cause=etcd_timeout tenure=1m39s failing=1m38s"},
		}},
		{"a later loss does not", RenewalFailing, []scene{
			{363, lossLine, "lost event=lost from=leader inferred tenure=6m2s"},
		}},
	})
}
