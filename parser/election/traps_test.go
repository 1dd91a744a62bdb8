package election

import (
	"strings"
	"testing"

	"github.com/fluentbitklog/fluent-bit-klog/internal/match"
)

// traps look like election lines, and are none.
var traps = []string{
	`I FLAG: --leader-elect="true"`,
	`I FLAG: --leader-elect="false"`,
	`I FLAG: --leader-elect-lease-duration="15s"`,
	`I FLAG: --leader-elect-renew-deadline="10s"`,
	`I FLAG: --leader-elect-resource-name="kube-scheduler"`,

	// Heartbeats of nodes and API servers
	`E(controller.go) "Failed to update lease" err="Put \"` + leaseURL + `?timeout=10s\": context deadline exceeded"`,
	`E(controller.go) "Failed to ensure lease exists, will retry" err="Get \"` + leaseURL + `\": EOF" interval="200ms"`,
	`I(controller.go) "failed to update lease using latest lease, fallback to ensure lease" err="failed 5 attempts to update lease"`,
	`E(controller.go) "Will retry updating lease" err="failed 5 attempts to update lease" interval="10s"`,
	`I(controller.go) "Deleting old lease on startup" lease="kube-system/apiserver-abc"`,
	`I(controller.go) "Cleaning up lease on exit" lease="kube-system/apiserver-abc"`,
	"E(controller.go) failed to update node lease, error: etcdserver: request timed out",
	"E(controller.go) failed to ensure node lease exists, will retry in 200ms, error: Unauthorized",

	// The API server's housekeeping, and its election of others
	"I Starting apiserver lease garbage collector",
	"I Starting apiserver leasecandidate garbage collector",
	`E "Error deleting lease" err="etcdserver: no leader"`,
	"I Using reconciler: lease",
	`W(lease.go) Resetting endpoints for master service "kubernetes" to [10.0.0.1]`,
	`I Created lease ops/demo for "a_1"`,
	"I Created lease ops/demo without leader",
	`I Lease ops/demo had no holder, setting holder to "a_1"`,
	`I Lease ops/demo expired, resetting it and setting holder to "a_1"`,
	`I Lease ops/demo holder changed from "a_1" to "b_2"`,
	`I Lease ops/demo strategy changed to "OldestEmulationVersion"`,
	"I LeaseCandidate ops/a is expired",
	`I(leasecandidate.go) "Creating lease candidate"`,
	`I(leasecandidate.go) "Lease candidate exists. Renewing." logger="leasecandidate"`,
	`E "Ensuring lease failed" err="Unauthorized"`,
	"I(healthz.go) leaderElection check failed: healthz\n[-]leaderElection failed: failed election to renew leadership on lease demo",

	// etcd's own election
	`{"level":"info","ts":"2026-03-10T09:00:00Z","logger":"raft","msg":"8e9e05c52164694d became leader at term 2"}`,
	`{"level":"info","ts":"2026-03-10T09:00:00Z","logger":"raft","msg":"8e9e05c52164694d became candidate at term 2"}`,
	`{"level":"info","ts":"2026-03-10T09:00:00Z","logger":"raft","msg":"8e9e05c52164694d became follower at term 1"}`,
	`{"level":"info","ts":"2026-03-10T09:00:00Z","logger":"raft","msg":"8e9e05c52164694d is starting a new election at term 1"}`,
	`{"level":"info","ts":"2026-03-10T09:00:00Z","logger":"raft","msg":"raft.node: 8e9e elected leader 8e9e at term 2"}`,
	`{"level":"info","ts":"2026-03-10T09:00:00Z","logger":"raft","msg":"raft.node: 8e9e changed leader from 8e9e to 91bc at term 3"}`,
	`{"level":"info","ts":"2026-03-10T09:00:00Z","logger":"raft","msg":"raft.node: 8e9e lost leader 91bc at term 4"}`,
	"I 8e9e05c52164694d became leader",
	"E etcdserver: leader changed",
	"W watch chan error: etcdserver: no leader",

	// Requests for a lease
	`I(httplog.go) "HTTP" verb="PUT" URI="/apis/coordination.k8s.io/v1/namespaces/ops/leases/demo?timeout=5s" userAgent="demo/v1/leader-election" resp=504`,
	`I(trace.go) Trace[42]: "Update" url:/apis/coordination.k8s.io/v1/namespaces/ops/leases/demo,user-agent:demo/leader-election (total time: 900ms):`,
	`E(timeout.go) "Post-timeout activity" timeElapsed="3ms" method="GET" path="/apis/coordination.k8s.io/v1/namespaces/ops/leases/demo"`,
	`E(wrap.go) "Timeout or abort while handling" method="PUT" URI="/apis/coordination.k8s.io/v1/namespaces/ops/leases/demo"`,
	"I(round_trippers.go) PUT " + leaseURL + "?timeout=5s 200 OK in 4 milliseconds",
	"I(request.go) Waited for 1.1s due to client-side throttling, not priority and fairness, request: GET:" + leaseURL,

	// Starts and stops of something else
	`I "Stopping and waiting for non leader election runnables"`,
	`I "Stopping and waiting for leader election runnables"`,
	`E "error received after stop sequence was engaged" err="context canceled"`,
	`E "problem running manager" err="failed to wait for caches to sync"`,
	`I "Starting controller" controller="job"`,
	`I "Started controller" controller="job"`,
	`I "starting controller" logger="cert-manager.issuers"`,
	`I "starting controller" group="apps" version="v1" kind="Deployment"`,
	"I(driver.go) Version: 2",
	`I "Starting" controller="crd" version="v1"`,
	`I "Golang settings" GOGC="" GOMAXPROCS="" GOTRACEBACK=""`,
	`I "starting leader election"`,
	`I "starting leader migration"`,
	`I "leader migration: starting main controllers."`,
	`I(sync.go) apps version v1`,
	"I Cluster Autoscaler started",
	logrusInfo + `msg="Running kube-controller-manager --leader-elect=true"`,
	logrusInfo + `msg="new leader election" service=web`,
	`{"level":"info","ts":1773133200.5,"msg":"webhook.00-of-01 will run in leader-elected mode with id \"a_1\""}`,

	// Quotations
	`E(event.go) "Unable to write event (may retry after sleeping)" err="EOF" event="&Event{Reason:LeaderElection,Message:a_1 became leader,}"`,
	`E(event.go) Server rejected event '&v1.Event{Reason:"LeaderElection", Message:"a_1 became leader"}': 'forbidden' (will not retry!)`,
	`E(event.go) Could not construct reference to: '&v1.Lease{}' due to: 'no kind'. Will not report event: 'Normal' 'LeaderElection' 'a_1 stopped leading'`,
	`I(event.go) "Event occurred" object="ops/db" type="Normal" reason="Failover" message="db-0 became leader"`,
	"I(event.go) Event(" + goReference + "): type: 'Normal' reason: 'Failover' db-0 became leader",
	"E Observed a panic\nk8s.io/client-go/tools/leaderelection.(*LeaderElector).Run()\n\tleaderelection.go:212",
	"I the probe printed:\nsuccessfully acquired lease ops/demo",
	"I user said: failed to renew lease ops/demo: x",
	"I successfully acquired lease on blob state.tf",
	"I leaderelection lost its temper",
	`I "Successfully acquired lease" blob="state.tf"`,
	`I "still leading" id="a_1"`,
	"I successfully acquired lease ops/" + strings.Repeat("x", match.MaxWordBytes),
	"I ",
}

func TestTrapsChangeNothing(t *testing.T) {
	for _, state := range states {
		for _, line := range traps {
			p := processIn(t, state)
			before := p.Status()
			if got := observe(t, p, 4, line); got != before || p.Status() != before {
				t.Errorf("%v: %s\n got %s", state, line, describe(got))
			}
		}
	}
}

// These are election lines, and still must not move the state.
func TestLinesThatOnlyReport(t *testing.T) {
	over := []State{Candidate, Lost, Stopped}
	for _, c := range []struct {
		in    []State
		event Event
		line  string
	}{
		{states, EventObserved, "I new leader elected: a_1"},
		{states, EventObserved, "I new leader elected: "},
		{states, EventObserved, `I "New leader detected" leader="a_1"`},
		{states, EventObserved, logrusInfo + `msg="Node [a_1] is assuming leadership of the cluster"`},
		{states, EventError, "E Failed to release lock: resource name may not be empty"},
		{over, EventError, errorLine},
		{over, EventError, `E error initially creating leader election record: leases.coordination.k8s.io "demo" already exists`},
		{over, EventError, "E Failed to update lock optimistically: Unauthorized, falling back to slow path"},
		{over, EventError, "E Failed to release lock: Unauthorized"},
		{over, EventStandby, "I lock is held by b_2 and has not yet expired"},
	} {
		for _, state := range c.in {
			got := observe(t, processIn(t, state), 4, c.line)
			if got.State != state || got.Changed || got.Event != c.event {
				t.Errorf("%v: %s\n got %s, want no change and the event %s", state, c.line, describe(got), c.event)
			}
		}
	}
}
