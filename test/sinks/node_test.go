//go:build sinks

package sinks

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A node is a directory that stands for a node's file system.
type node string

// newNode returns a node that has the containers' logs and the kubelet's journal.
func newNode(t *testing.T, containers []container, kubelet []string) node {
	t.Helper()
	n := node(t.TempDir())
	for _, c := range containers {
		n.log(t, c)
	}

	var export strings.Builder
	entry := func(unit, line string) {
		stamp, _ := lineTime(line)
		fmt.Fprintf(&export, "__REALTIME_TIMESTAMP=%d\n__MONOTONIC_TIMESTAMP=%d\n_BOOT_ID=%032d\n", stamp.UnixMicro(), export.Len()+1, 1)
		fmt.Fprintf(&export, "_HOSTNAME=%s\n_SYSTEMD_UNIT=%s\n_PID=812\nPRIORITY=6\nMESSAGE=%s\n\n", nodeName, unit, line)
	}
	for _, line := range kubelet {
		entry("kubelet.service", line)
		entry("other.service", line) // Must not be delivered.
	}
	exported := filepath.Join(n.journal(), "export")
	write(t, exported, export.String())
	run(t, exec.Command("/lib/systemd/systemd-journal-remote", "--output", filepath.Join(n.journal(), "system.journal"), exported))
	return n
}

func (n node) path(path string) string { return filepath.Join(string(n), path) }

func (n node) journal() string { return n.path("/var/log/journal") }

// log appends the container's lines to its file.
func (n node) log(t *testing.T, c container) {
	t.Helper()
	write(t, n.path("/var/log/containers/"+c.fileName()), c.cri())
}
