package e2e_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

// container is one life of a container on the node.
type container struct {
	namespace, name string
	restarts        int
}

var controllerManager = container{namespace: "kube-system", name: "kube-controller-manager"}

func (c container) restarted() container {
	c.restarts++
	return c
}

func (c container) id() string { return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, c))) }

// tag is what tail makes of the container's file.
func (c container) tag() string {
	return fmt.Sprintf("kube.var.log.containers.%s-node-a_%s_%[1]s-%[3]s.log", c.name, c.namespace, c.id())
}

// events returns lines as they leave the kubernetes filter.
func (c container) events(lines ...string) []fluentbit.Event {
	events := fluentbit.Lines(lines...)
	metadata := fields{"pod_name": c.name + "-node-a", "namespace_name": c.namespace, "container_name": c.name, "docker_id": c.id()}
	for _, e := range events {
		e.Body["kubernetes"] = metadata
	}
	return events
}

// logs sends a container's lines, and returns what becomes of the last.
func (r *rig) logs(c container, lines ...string) fluentbit.Record {
	r.t.Helper()
	return r.pass(c.tag(), c.events(lines...)...)[len(lines)-1].Body
}

const controllerLease = "kube-system/kube-controller-manager"

// about puts another lease into one of logLine's messages.
func about(lease, message string) string { return strings.Replace(message, "ops/demo", lease, 1) }

// term returns the lines of an attempt, a win a second later, and, unless end is 0, a loss.
func term(lease string, start, end int) []string {
	lines := []string{logLine(1, start, about(lease, attempt)), logLine(1, start+1, about(lease, acquired))}
	if end != 0 {
		lines = append(lines,
			logLine(1, end-5, about(lease, "leaderelection.go:332] error retrieving resource lock ops/demo: etcdserver: request timed out")),
			logLine(1, end, about(lease, lost)))
	}
	return lines
}

// timestamp is a gauge's value for a line that logLine stamped with this second.
func timestamp(second int) float64 {
	return float64(logStart.Add(time.Duration(second) * time.Second).Unix())
}

// ofControllerLease names a series of the controller manager's lease, in its own namespace.
func ofControllerLease(family string, labels ...string) string {
	return fmt.Sprintf(`%s{name="klog.0",pod_namespace="kube-system",lease=%q,%s}`, family, controllerLease, strings.Join(labels, ","))
}
