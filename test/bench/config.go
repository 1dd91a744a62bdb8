package main

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

//go:embed support
var support embed.FS

const (
	// podLog is named as the kubernetes filter expects, after the pod in support/.
	podLog     = "kube-scheduler-node-a_kube-system_kube-scheduler-0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef.log"
	socketName = "forward.sock"
	jsonOutput = "Name stdout\nFormat json_lines\nMatch *"
)

func section(name, body string) string {
	return fmt.Sprintf("[%s]\n    %s\n", name, strings.ReplaceAll(strings.TrimSpace(body), "\n", "\n    "))
}

// service waits for the output to finish, and ends as soon as it has.
func service(flush string) string {
	return section("SERVICE", "Flush "+flush+"\nGrace 600\nLog_Level error\nParsers_File parsers.conf")
}

// At full speed, a second between flushes piles up hundreds of megabytes, and
// their page faults would count against whichever filter is the fastest.
const quickFlush, defaultFlush = "0.1", "1"

func configuration(w workload, c contender) string {
	text := service(quickFlush)
	if w.delivery == steadyRate || w.defaults {
		text = service(defaultFlush)
	}
	input := "Name tail\nTag kube." + podLog + "\nPath " + podLog + "\nRead_From_Head On\n"
	if !w.defaults {
		input += "Buffer_Chunk_Size 256k\nBuffer_Max_Size 256k\n"
	}
	switch w.delivery {
	case wholeFile:
		input += "Exit_On_Eof On\n"
	case oneAtATime:
		input = "Name forward\nUnix_Path " + socketName + "\n"
	}
	text += section("INPUT", input+c.input)
	for _, filter := range c.filters {
		text += section("FILTER", filter+"\nMatch *")
	}
	if w.json {
		return text + section("OUTPUT", jsonOutput)
	}
	return text + section("OUTPUT", "Name null\nMatch *")
}

const shippedDir = "deploy/kustomize/base"

var (
	sectionStart   = regexp.MustCompile(`(?m)^(\[|@INCLUDE)`)
	shippedSetting = regexp.MustCompile(`(?m)^\s+- "?([A-Z_]+=[^"\s]*)`)
	pluginName     = regexp.MustCompile(`(?m)^\s+Name\s+(\w+)$`)
)

// configureAsShipped writes the Kustomize base's filters and its control plane's
// input, with the node's folders moved to dir, and returns their environment.
func (b *bench) configureAsShipped(dir string) (env []string, err error) {
	shipped, err := os.ReadFile(filepath.Join(shippedDir, "fluent-bit.conf"))
	settings, settingsErr := os.ReadFile(filepath.Join(shippedDir, "kustomization.yaml"))
	state := filepath.Join(dir, "state")
	if err := errors.Join(err, settingsErr, os.RemoveAll(state), os.Mkdir(state, 0o700)); err != nil {
		return nil, err
	}
	env = append(os.Environ(), "NODE_NAME=node-a", "POD_NAMESPACE=logging")
	for _, match := range shippedSetting.FindAllStringSubmatch(string(settings), -1) {
		env = append(env, match[1])
	}

	text := service(quickFlush)
	moved := strings.NewReplacer("/var/log/containers", dir, "/fluent-bit/state", state).Replace(string(shipped))
	tagPrefix := "kube" + strings.ReplaceAll(dir, "/", ".") + "."
	for part := range strings.SplitSeq(sectionStart.ReplaceAllString(moved, "\x00$1"), "\x00") {
		switch name := pluginName.FindStringSubmatch(part); {
		case name == nil:
		case strings.HasPrefix(part, "[INPUT]"):
			if name[1] == "tail" && strings.Contains(part, "control-plane.db") {
				text += part + "\n    Exit_On_Eof On\n"
			}
		case name[1] == "kubernetes":
			text += part + "\n    Kube_URL " + b.apiServer + "\n    Kube_Tag_Prefix " + tagPrefix + "\n"
		default:
			text += part
		}
	}
	return env, os.WriteFile(filepath.Join(dir, "bench.conf"), []byte(text+section("OUTPUT", jsonOutput)), 0o600)
}
