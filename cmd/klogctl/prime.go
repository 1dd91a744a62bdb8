package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/internal/option"
	"github.com/fluentbitklog/fluent-bit-klog/internal/pipeline"
)

const primeHelp = `Before Fluent Bit starts, tell the filter's state file who won a lease in the logs
that the kubelet has rotated, which tail never reads. Newer state is kept.

Usage:
  klogctl prime [-p OPTION=VALUE]... [--timeout TIME] [--move-others FILE] STATE_FILE PATTERN

PATTERN is tail's Path. That input must have "Tag kube.*" and "Read_From_Head On",
and the filter "stream_keys $_PID".

Flags:
  -p OPTION=VALUE      set an option as the filter has it
  --timeout TIME       give up after this long (default 20s)
  --move-others FILE   if FILE does not exist, move there all state but that of
                       PATTERN's containers and of tags that start with "journal."

Example:
  klogctl prime /var/lib/fluent-bit-klog/klog.state '/var/log/containers/*_kube-system_*.log'

Exit status: 2 for wrong usage, and otherwise 0. Trouble is only reported, so
that it never keeps Fluent Bit from starting.
`

func runPrime(c console, args []string) error {
	flags := newFlagSet()
	filter := addFilterFlags(flags)
	timeout := flags.Duration("timeout", 20*time.Second, "")
	others := flags.String("move-others", "", "")
	operands, err := parseFlags(flags, args)
	if err != nil {
		return err
	}
	if len(operands) != 2 || operands[0] == "" {
		return usagef("prime takes a state file and a pattern")
	}
	if _, err := filepath.Match(operands[1], ""); err != nil || !filepath.IsAbs(operands[1]) {
		return usagef("%q is not an absolute path with wildcards", operands[1])
	}
	config, err := filter.config()
	if err != nil {
		return err
	}
	collectEarly()

	p := primer{console: c, config: config, stateFile: operands[0], pattern: operands[1], othersFile: *others}
	done := make(chan error, 1)
	go func() {
		defer func() {
			if fault := recover(); fault != nil {
				done <- fmt.Errorf("a fault: %v", fault)
			}
		}()
		done <- p.prime()
	}()
	select {
	case err = <-done:
	case <-time.After(*timeout):
		err = fmt.Errorf("it took over %v", *timeout)
	}
	if err != nil {
		c.warn(fmt.Sprintf("%s is not fully primed: %v", p.stateFile, err))
	}
	return nil
}

type primer struct {
	console
	config                         option.Config
	stateFile, pattern, othersFile string
}

// open returns a pipeline with a state file, or with none for "".
func (p *primer) open(stateFile string) (*pipeline.Pipeline, error) {
	config := p.config
	config.StateFile = stateFile
	return pipeline.New(config, p.warn)
}

// prime saves only between containers, so being cut short leaves none half read.
func (p *primer) prime() error {
	var savedAt time.Time
	if info, err := os.Stat(p.stateFile); err == nil {
		savedAt = info.ModTime()
	}
	state, err := p.open(p.stateFile)
	if err != nil {
		return err
	}
	if p.othersFile != "" {
		if err := p.moveOthers(state); err != nil {
			p.warn(fmt.Sprintf("cannot move state to %s: %v", p.othersFile, err))
		}
	}
	// A container that the file knows takes only later lines, so no older state can return.
	knownUntil := map[string]time.Time{}
	state.Retain(func(key string) bool {
		knownUntil[key] = savedAt
		return true
	})
	links, _ := filepath.Glob(p.pattern) // Its syntax has been checked.
	for _, link := range links {
		if err := p.primeContainer(state, findRotatedLog(link, knownUntil[tailTag(link)])); err != nil {
			return err
		}
	}
	state.Close()
	return nil
}

func (p *primer) primeContainer(state *pipeline.Pipeline, log rotatedLog) error {
	if len(log.files) == 0 {
		return nil
	}
	// A trial without the state file shows that the files are whole, and worth reading.
	trial, err := p.open("")
	if err != nil {
		return err
	}
	elects, err := log.replay(trial)
	trial.Close()
	if err != nil {
		p.warn(fmt.Sprintf("skipping %s: %v", filepath.Base(log.link), err))
	}
	if !elects {
		return nil
	}
	if _, err := log.replay(state); err != nil {
		return err
	}
	if state.EndChunk() {
		state.AwaitSave()
	}
	fmt.Fprintln(p.out, "Read the elections in the rotated logs of", filepath.Base(log.link))
	return nil
}

// moveOthers splits the state of one filter between two.
func (p *primer) moveOthers(state *pipeline.Pipeline) error {
	if _, err := os.Stat(p.othersFile); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	saved, err := os.ReadFile(p.stateFile)
	if err != nil {
		return err
	}
	// The file gets its name last, so that an interrupted move is made again.
	unfinished := p.othersFile + ".unfinished"
	if err := writeSynced(unfinished, saved, 0o600); err != nil {
		return err
	}
	others, err := p.open(unfinished)
	if err != nil {
		return err
	}
	others.Retain(func(key string) bool { return !p.owns(key) })
	others.Close()
	if err := os.Rename(unfinished, p.othersFile); err != nil {
		return err
	}
	state.Retain(p.owns)
	if state.EndChunk() {
		state.AwaitSave()
	}
	return nil
}

// owns tells whether a stream is of a container that the pattern matches, or of the journal.
func (p *primer) owns(key string) bool {
	tag, _, _ := strings.Cut(key, "\x00")
	matches, _ := filepath.Match(tailTag(p.pattern), tag) // Its syntax has been checked.
	return matches || strings.HasPrefix(tag, "journal.")
}
