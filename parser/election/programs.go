package election

// program is a program, or a family of them, that has wordings of its own.
type program struct {
	name     string
	wordings []wording
}

var programs = []program{
	{name: "cluster-autoscaler", wordings: []wording{
		{kind: processStarted, text: "Cluster Autoscaler <version>", when: endsInDigit},
	}},
	// OpenShift's library-go. Its first row must precede cert-manager's.
	{name: "openshift", wordings: []wording{
		{kind: programEnded, text: "leader election lost", when: mayBeWarning},
		{kind: shutdownBegan, text: "Received SIGTERM or SIGINT signal, shutting down controller."},
		{kind: shutdownBegan, text: "Restart triggered because of <_>"},
		{kind: processStarted, text: "<word> version <version>", file: "builder.go"},
		{kind: deadlineSet, text: "The leader election gives <retries> retries and <_> Worst graceful lease acquisition is <duration>."},
	}},
	{name: "cert-manager", wordings: []wording{
		{kind: programLost, text: "leader election lost"},
		{kind: programLost, text: "error running manager: leader election lost"},
		{kind: programLost, text: "error running manager", pairs: []string{electionLost}, named: true},
		{kind: programLost, text: "error while executing", pairs: []string{electionLost}, named: true},
		{kind: programLost, text: "error executing command", pairs: []string{electionLost}, named: true},
		{kind: processStarted, text: "starting cert-manager controller"},
		{kind: processStarted, text: "starting cert-manager ca-injector"},
		{kind: processStarted, text: "starting controller", pairs: []string{"version=<version>"}, when: namesRelease, named: true},
	}},
	{name: "csi", wordings: []wording{
		{kind: becameLeader, text: "became leader, starting"},
		{kind: programEnded, text: "stopped leading"},
		{kind: programEnded, text: "Stopped leading"},
		{kind: newLeader, text: "new leader detected, current leader: <holder>"},
		{kind: newLeader, text: "New leader detected", pairs: []string{"leader=<holder>"}},
		{kind: processStarted, text: "Version", pairs: []string{"version=<version>"}, when: namesRelease},
	}},
	{name: "ingress-nginx", wordings: []wording{
		{kind: becameLeader, text: "I am the new leader"},
		{kind: programEnded, text: "I am not leader anymore"},
		{kind: newLeader, text: "New leader elected", pairs: []string{"identity=<holder>"}},
		{kind: newLeader, text: "new leader elected: <holder>"},
		{kind: shutdownBegan, text: "Received SIGTERM, shutting down"},
		{kind: processStarted, text: "Starting NGINX Ingress controller"},
	}},
	{name: "kube-vip", wordings: []wording{
		{kind: programEnded, text: "lost leadership, restarting kube-vip"},
		{kind: programEnded, text: "lost services leadership, <_>"},
		{kind: programEnded, text: "lost control plane leadership, <_>"},
		{kind: programEnded, text: "(svc election) service [<name>] leader lost: [<identity>]", namePrefix: "kubevip-"},
		{kind: programEnded, text: "leadership lost", pairs: []string{"service=<name>"}, namePrefix: "kubevip-"},
		{kind: programEnded, text: "leader lost"},
		{kind: programEnded, text: "This node is becoming a follower within the cluster"},
		{kind: newLeader, text: "Node [<holder>] is assuming leadership of the cluster"},
		{kind: newLeader, text: "(svc election) new leader elected: <holder>"},
		{kind: newLeader, text: "New leader", pairs: []string{"leader=<holder>"}},
		{kind: newLeader, text: "new leader", pairs: []string{"leader=<holder>"}},
		{kind: newLeader, text: "new leader elected", pairs: []string{"new leader=<holder>"}},
		{kind: newLeader, text: "new leader elected", pairs: []string{"leader=<holder>"}}, // where id is the process's own
		{kind: newLeader, text: "new leader elected", pairs: []string{"id=<holder>"}},
		{kind: processStarted, text: "Starting kube-vip.io [<version>]"},
		{kind: processStarted, text: "kube-vip.io", pairs: []string{"version=<version>"}},
	}},
	// k3s and Rancher
	{name: "k3s", wordings: []wording{
		{kind: programLost, text: "leaderelection lost for <name>"},
		{kind: programStopped, text: "requested to terminate, exiting"},
		{kind: processStarted, text: "Starting k3s v<_>"},
	}},
}
