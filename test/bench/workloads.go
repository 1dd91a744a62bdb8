package main

import (
	"embed"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/fluentbitklog/fluent-bit-klog/test/chunks"
)

//go:embed support
var support embed.FS

func (b *bench) writeSupportFiles() error {
	files, err := fs.Sub(support, "support")
	if err != nil {
		return err
	}
	return os.CopyFS(b.dir, files)
}

// contender is a filter. The first of a workload is the baseline, and the second ours.
type contender struct {
	name   string
	filter string // the body of a [FILTER] section
	proof  string // in its output if it has worked on klog
	line   source // replaces the workload's, if not nil
}

var (
	none  = contender{name: "no filter"}
	klog  = contender{name: "klog", filter: "Name klog", proof: `"source_file":"`}
	regex = contender{name: "regex parser", filter: "Name parser\nKey_Name log\nParser klog\nReserve_Data On\nPreserve_Key On", proof: `"source_file":"`}
	json  = contender{name: "JSON parser", filter: "Name parser\nKey_Name log\nParser json\nReserve_Data On\nPreserve_Key On", proof: `"caller":"`}
	lua   = contender{name: "Lua", filter: "Name lua\nScript klog.lua\nCall enrich", proof: `"source_file":"`}
)

// delivery is how lines reach Fluent Bit.
type delivery int

const (
	wholeFile  delivery = iota // tail reads a finished file at full speed
	steadyRate                 // tail follows a growing file
	oneAtATime                 // a forward input gets a message for each line
)

// workload is an input, and the filters to compare on it.
type workload struct {
	name, title  string
	line         source
	lines        int
	notKlog      bool
	defaultFlush bool
	delivery     delivery
	file         string // its name, if that matters
	input        string // more keys for tail
	before       string // a filter that all contenders have before them
	contenders   []contender
}

const (
	largeBuffers = "Buffer_Chunk_Size 256k\nBuffer_Max_Size 256k"
	// podLog is named as the kubernetes filter expects, after the pod in support/.
	podLog = "kube-scheduler-node-a_kube-system_kube-scheduler-0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef.log"
	// Nothing listens at this Kube_URL. The pod's metadata is preloaded.
	kubernetesFilter = "Name kubernetes\nKube_URL http://127.0.0.1:1\nKube_Meta_Preload_Cache_Dir .\nKube_Tag_Prefix kube."
)

func (b *bench) workloads() []workload {
	text := cycle(b.logs.text)
	cri := func(i int) string { return "2026-12-25T11:42:43.529884123Z stderr F " + text(i) }
	manyStreams, shuffled := klog, klog
	manyStreams.name, manyStreams.line = "10,000 in turn", leaders(b.logs.text, 10000, inTurn)
	shuffled.name, shuffled.line = "10,000 at random", leaders(b.logs.text, 10000, atRandom)
	oursAlone := []contender{none, klog}
	withRegex := []contender{none, klog, regex}
	withAll := []contender{none, klog, regex, lua}
	return []workload{
		{name: "text", title: "Text klog", line: text, lines: b.lines, input: largeBuffers, contenders: withAll},
		{name: "json", title: "JSON klog", line: cycle(b.logs.json), lines: b.lines, input: largeBuffers, contenders: []contender{none, klog, json}},
		{
			name: "cri", title: "CRI records with Kubernetes metadata", line: cri, lines: b.lines, file: podLog,
			input: largeBuffers + "\nMultiline.Parser cri", before: kubernetesFilter, contenders: withAll,
		},
		{name: "other-plain", title: "Not klog: access log", line: chunks.AccessLine, lines: b.lines, notKlog: true, input: largeBuffers, contenders: withAll},
		{name: "other-json", title: "Not klog: JSON", line: chunks.ServiceLine, lines: b.lines, notKlog: true, input: largeBuffers, contenders: withAll},
		{name: "defaults", title: "Text klog, with the default 32 KB buffer and flush of 1 s", defaultFlush: true, line: text, lines: b.lines, contenders: withRegex},
		{name: "one-record", title: "Text klog, chunks of one record", line: text, lines: b.lines / 4, delivery: oneAtATime, contenders: withRegex},
		{name: "steady", title: fmt.Sprintf("Text klog at %d records a second", steadyPerSecond), line: text, lines: b.lines / 2, delivery: steadyRate, input: largeBuffers, contenders: withRegex},
		{name: "steady-long", title: "The same for ten times as long, one round", line: text, lines: b.lines * 5, delivery: steadyRate, input: largeBuffers, contenders: oursAlone},
		{name: "steady-streams", title: "The same rate from 10,000 leaders", line: manyStreams.line, lines: b.lines / 2, delivery: steadyRate, input: largeBuffers, contenders: oursAlone},
		{name: "tenfold", title: "Text klog, ten times the lines", line: text, lines: b.lines * 10, input: largeBuffers, contenders: oursAlone},
		{
			name: "streams", title: "Ordinary lines of one leader, and of another of 10,000 on each line", lines: b.lines, input: largeBuffers,
			line: leaders(b.logs.text, 1, inTurn), contenders: []contender{none, klog, manyStreams, shuffled},
		},
	}
}

func inTurn(i, count int) int { return i % count }

func atRandom(i, count int) int { return int(rand.NewPCG(uint64(i), 1).Uint64() % uint64(count)) }

// leaders has count processes win a lease, and then log the ordinary lines of the
// real logs. speaker picks the process for each line.
func leaders(lines []string, count int, speaker func(i, count int) int) source {
	const pidStart, pidEnd = len("I0102 15:04:05.000000 "), len("I0102 15:04:05.000000 1234567")
	var ordinary []string
	for _, line := range lines {
		lower := strings.ToLower(line)
		if strings.HasPrefix(line, "I1225 ") && !strings.Contains(lower, "leader") && !strings.Contains(lower, "version") && !strings.Contains(lower, "terminate") {
			ordinary = append(ordinary, line)
		}
	}
	return func(i int) string {
		line, process := ordinary[i%len(ordinary)], speaker(i, count)
		if i < count {
			line, process = line[:pidEnd]+" leaderelection.go:260] successfully acquired lease kube-system/demo", i
		}
		return fmt.Sprintf("%s%7d%s", line[:pidStart], 1+process, line[pidEnd:])
	}
}

// seenBy returns the workload with the input that c gets.
func (w workload) seenBy(c contender) workload {
	if c.line != nil {
		w.file, w.line = fmt.Sprintf("%x-%s", c.name, w.file), c.line
	}
	return w
}
