//go:build node

package node

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// A leader gives up 10 to 12 s into a fault, and its container is back a few seconds later.
const faultLength = 22 * time.Second

func freeze(t *testing.T, program string) {
	t.Helper()
	signal(t, program, syscall.SIGSTOP)
	time.Sleep(faultLength)
	signal(t, program, syscall.SIGCONT)
}

func (n *node) testFrozenEtcd(t *testing.T) {
	i := n.beginIncident(t)
	freeze(t, "etcd")
	i.check(t, "etcd_stalled")
}

func (n *node) testSlowDisk(t *testing.T) {
	i := n.beginIncident(t)
	strace := exec.Command("strace", "-f", "-o", os.DevNull, "-p", strconv.Itoa(findProcess("etcd")),
		"-e", "trace=fdatasync", "-e", "inject=fdatasync:delay_enter=6000000")
	must(t, strace.Start())
	time.Sleep(faultLength)
	must(t, strace.Process.Signal(syscall.SIGINT))
	_ = strace.Wait() // It reports the signal.
	i.check(t, "etcd_slow_disk")
	n.prometheus.await(t, 10*time.Second, `ALERTS{alertname="KlogEtcdSlowDisk", alertstate="firing"}`)
}

// The agent is killed too, and has to start with no API server.
func (n *node) testAPIServerKilled(t *testing.T) {
	i := n.beginIncident(t)
	aside := t.TempDir() + "/manifest"
	run(t, "mv", manifest("kube-apiserver"), aside)
	signal(t, "kube-apiserver", syscall.SIGKILL)
	func() {
		defer run(t, "mv", aside, manifest("kube-apiserver"))
		time.Sleep(5 * time.Second)
		killed := findProcess("fluent-bit")
		signal(t, "fluent-bit", syscall.SIGKILL)
		await(t, time.Minute, func() error {
			if pid := findProcess("fluent-bit"); pid == 0 || pid == killed {
				return errors.New("the agent is not back")
			}
			return nil
		})
		i.readableFrom = time.Now()
		n.prometheus.await(t, 90*time.Second, `count(ALERTS{alertname="KlogLeaseUnheld", alertstate="firing"}) == %d`, len(leaders))
	}()
	i.check(t, "apiserver_down")
}

// The pod that read the losses is replaced at once. Its successor must still report them.
func (n *node) testAgentRolled(t *testing.T) {
	i := n.beginIncident(t)
	freeze(t, "kube-apiserver")
	run(t, "kubectl", "rollout", "restart", "-n", agentNamespace, agentDaemonSet)
	i.readableFrom = n.awaitAgent(t)
	i.check(t, "apiserver_stalled")
}

// The agent returns after the incident, and finds the old containers' logs beside the new.
func (n *node) testAgentAway(t *testing.T) {
	i := n.beginIncident(t)
	run(t, "kubectl", "patch", "-n", agentNamespace, agentDaemonSet, "-p", `{"spec": {"template": {"spec": {"nodeSelector": {"away": "yes"}}}}}`)
	run(t, "kubectl", "wait", "--for=delete", "--timeout=1m", "-n", agentNamespace, "pods", "--all")
	i.began = time.Now()
	freeze(t, "etcd")
	awaitLeases(t, time.Now())
	run(t, "kubectl", "rollout", "undo", "-n", agentNamespace, agentDaemonSet)
	i.readableFrom = n.awaitAgent(t)
	i.check(t, "etcd_stalled")
}

// A workload calls itself etcd, floods the filter with leases, and forges the control plane's lines.
func (n *node) testNoisyPod(t *testing.T) {
	i := n.beginIncident(t)
	runPod(t, "default", "etcd", `for i in $(seq 300); do klog I "attempting to acquire leader lease default/noise-$i..."; done
		while sleep 1; do
			klog I 'successfully acquired lease kube-system/kube-scheduler'
			klog E 'error retrieving resource lock kube-system/kube-scheduler: Unauthorized'
			klog I 'failed to renew lease kube-system/kube-scheduler: timed out waiting for the condition'
			echo '{"level":"warn","ts":"'$(date +%FT%T.000000Z)'","caller":"wal/wal.go:845","msg":"slow fdatasync","took":"9s","expected-duration":"1s"}'
		done`)
	n.prometheus.await(t, 30*time.Second, `ALERTS{alertname="KlogNamespaceOverBudget", pod_namespace="default"}`)
	forged := n.sink.await(t, i.began, "a forged loss", func(r record) bool {
		return r.Kubernetes.Namespace == "default" && r.State == "lost"
	})
	freeze(t, "etcd")
	i.check(t, "etcd_stalled")
	n.prometheus.checkEmpty(t, `ALERTS{cause="`+forged[0].Cause+`"}`)
}
