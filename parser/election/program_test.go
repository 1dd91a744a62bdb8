package election

import (
	"slices"
	"strings"
	"testing"
)

func nameOf(p *Program) string {
	if p == nil {
		return ""
	}
	return p.String()
}

func TestProgramTable(t *testing.T) {
	names := ProgramNames()
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) != len(names) {
		t.Errorf("the rows of a program are apart: %v", names)
	}
	for _, p := range programs[1:] {
		for _, pattern := range slices.Concat(p.names, p.pods, p.leases, p.startupLocks) {
			if name := strings.ReplaceAll(pattern, "*", "x"); strings.ContainsAny(pattern, `?[\`) || !matches(pattern, name) {
				t.Errorf("%s: %q does not match %q, or has a wildcard other than *", p.name, pattern, name)
			}
		}
		if p.deadline == 0 {
			t.Errorf("%s has no deadline", p.name)
		}
	}
}

func TestProgramOf(t *testing.T) {
	for pod, want := range map[string]string{
		"kube-system/kube-scheduler": "kube-scheduler", "/kube-scheduler.service": "kube-scheduler", "/k3s.service": "k3s",
		"/k3s-agent.service": "", "kube-system/aws-cloud-controller-manager": "cloud-controller-manager",
		"flux-system/manager": "flux", "shop/manager": "", "/controller": "", "ingress-nginx/controller": "ingress-nginx",
		"openshift-etcd-operator/etcd-operator": "openshift", "openshift-kube-scheduler/kube-scheduler": "kube-scheduler",
		"openshift-kube-controller-manager/kube-controller-manager-cert-syncer": "", "/": "", "/none": "",
	} {
		namespace, name, _ := strings.Cut(pod, "/")
		if got := nameOf(ProgramOf(namespace, name)); got != want {
			t.Errorf("%s is %q, want %q", pod, got, want)
		}
	}
}

func TestProgramOfPath(t *testing.T) {
	const manager, uid = "kube-controller-manager", "0f8c1a2b-3c4d-4e5f-8a9b-0c1d2e3f4a5b"
	id := strings.Repeat("ab", 32)
	for file, want := range map[string]string{
		"logs/kube-controller-manager-a.0.log.gz":                        manager,
		"node1_Kube_Scheduler.txt":                                       "kube-scheduler",
		"dump/kube-system/kube-controller-manager-node1/logs.txt":        manager,
		"pods/x/kube-scheduler/kube-scheduler/logs/current.log":          "kube-scheduler",
		"k3s-cloud-controller-manager.log":                               "cloud-controller-manager",
		"/var/log/pods/flux-system_helm-1_" + uid + "/manager/0.log":     "flux",
		"ns_" + manager + "-n_" + uid + "/" + manager + "/1.log.2026.gz": manager,
		"ns_" + manager + "-n_" + uid + "/policy/1.log":                  "",
		manager + "-n_kube-system_" + manager + "-" + id + ".log":        manager,
		manager + "-n_kube-system_policy-" + id + ".log":                 "",
		manager + "-incident/kubelet.log":                                "",
		manager + "-operator-5d7.log":                                    "",
		"none.log":                                                       "", "mykube-scheduler.log": "", "0.log": "", "": "", "-": "",
	} {
		if got := nameOf(ProgramOfPath(file)); got != want {
			t.Errorf("%s is %q, want %q", file, got, want)
		}
	}
}

const (
	managerLease = "kube-system/kube-controller-manager"
	workLine     = `I(replica_set.go) "Finished syncing" key="shop/web"`
	inferred     = "leader lease=" + managerLease + " inferred"
)

func TestMidTerm(t *testing.T) {
	tellAs(t, ProgramNamed("kube-controller-manager"), []story{
		{"a leader at work", Unknown, []scene{
			{0, "I(shared_informer.go) Caches are synced", "unknown"},
			{1, workLine, inferred},
			{2, workLine, "leader lease=" + managerLease},
			{9, "F leaderelection lost", "lost lease=" + managerLease + " event=lost from=leader"},
			{9, workLine, "lost lease=" + managerLease},
		}},
		{"a line corrects the lease's name", Unknown, []scene{
			{1, workLine, inferred},
			{5, errorLine, "renewal_failing event=error from=leader cause=etcd_timeout"},
		}},
		{"but only once", Unknown, []scene{
			{1, workLine, inferred},
			{2, "I successfully renewed lease " + managerLease, ""},
			{5, attemptLine, "candidate held=1/2 event=attempt from=unknown"},
		}},
		{"an earlier error has named it", Unknown, []scene{
			{0, errorLine, ""},
			{1, workLine, "leader inferred"},
			{3, unauthorizedLine, ""},
			{5, lossLine, "lost event=lost from=renewal_failing cause=etcd_timeout failing=2s"},
		}},
		{"errors have named two", Unknown, []scene{
			{0, errorLine, ""}, {0, "E error retrieving resource lock ops/b: Unauthorized", ""},
			{1, workLine, "unknown"},
		}},
		{"its win is read late", Unknown, []scene{
			{900, workLine, inferred},
			{0, startLine, ""}, {1, "I attempting to acquire leader lease " + managerLease + "...", ""},
			{901, ordinaryLine, "leader lease=" + managerLease},
		}},
		{"a start was seen", Unknown, []scene{{0, startLine, ""}, {1e6, workLine, "unknown"}}},
		{"a candidate", Candidate, []scene{{9, workLine, "candidate"}}},
		{"controllers that stop", Unknown, []scene{{0, `I(replica_set.go) "Shutting down controller"`, "unknown"}}},
	})
	tellAs(t, ProgramNamed("k3s"), []story{
		{"each part has its lease", Unknown, []scene{
			{0, `I(actual_state_of_world.go) "Volume is mounted"`, "unknown"},
			{1, workLine, inferred},
			{2, `I(schedule_one.go) "Successfully bound pod to node"`, "leader lease=kube-system/kube-scheduler held=2/2 inferred"},
			{3, workLine, "leader lease=" + managerLease + " held=2/2"},
		}},
	})
	tell(t, []story{{"an unknown program", Unknown, []scene{{1, workLine, "unknown"}}}})

	off := &Process{Program: ProgramNamed("kube-controller-manager"), NoInference: true}
	if got := observe(t, off, 0, workLine); got != (Status{}) {
		t.Errorf("with NoInference got %s", describe(got))
	}
}

func TestOldSchedulersAtWork(t *testing.T) {
	for line, want := range map[string]State{
		`I(scheduler.go) pod shop/web is bound successfully on node "w1", 4 nodes evaluated`: Leader,
		`I(factory.go) "Unable to schedule pod; no fit; waiting" pod="shop/web"`:             Leader,
		`E(factory.go) Error scheduling shop/web: binding rejected; retrying`:                Leader,
		`E(scheduler.go) "Error updating pod" pod="shop/web"`:                                Leader,
		`E(eventhandlers.go) "Error updating pod" pod="shop/web"`:                            Unknown,
		`I(scheduler.go) "Creating scheduler from algorithm provider"`:                       Unknown,
	} {
		if got := observe(t, &Process{Program: ProgramNamed("kube-scheduler")}, 0, line).State; got != want {
			t.Errorf("%s gives %v, want %v", line, got, want)
		}
	}
}

func TestProgramsTellThemselves(t *testing.T) {
	const (
		webhookLock = "longhorn-system/longhorn-manager-webhook-lock"
		flux        = "flux-system/helm-controller-leader-election"
	)
	fluxBlip := func(want string) []scene {
		return []scene{
			{0, "I successfully acquired lease " + flux, ""},
			{1, "E Failed to update lock: Unauthorized", ""},
			{40, ordinaryLine, want},
		}
	}
	tell(t, []story{
		{"by the lease", Unknown, fluxBlip("renewal_failing lease=" + flux)},
		{"a start-up lock is not held for long", Unknown, []scene{
			{0, "I successfully acquired lease " + webhookLock, ""},
			{60, ordinaryLine, "leader lease=" + webhookLock},
			{61, ordinaryLine, "unknown"},
			{0, "I successfully acquired lease " + webhookLock, "unknown lease=" + webhookLock + " event=acquired"},
		}},
		{"ingress-nginx leads through its drain", Leader, []scene{
			{5, `I "Exiting" code=0`, "leader"},
			{6, `I(sigterm.go) "Received SIGTERM, shutting down"`, "leader"},
			{7, errorLine, "renewal_failing event=error from=leader cause=etcd_timeout"},
			{9, `I "Exiting" code=0`, "stopped event=stopped from=renewal_failing tenure=8s"},
		}},
		{"k3s's own leases are not those of a flag", Unknown, []scene{
			{0, `I FLAG: --leader-elect-renew-deadline="10s"`, ""},
			{1, "I successfully acquired lease kube-system/k3s", ""},
			{2, "E Failed to update lock: Unauthorized", ""},
			{30, flagLine, "renewal_failing lease=kube-system/k3s"},
			{48, ordinaryLine, "leader lease=kube-system/k3s event=recovered from=renewal_failing inferred"},
		}},
	})
	tellAs(t, ProgramNamed("none"), []story{
		{"unless told not to", Unknown, fluxBlip("leader lease=" + flux + " event=recovered from=renewal_failing inferred")},
	})
}
