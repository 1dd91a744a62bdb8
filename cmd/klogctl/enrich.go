package main

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/fluentbitklog/fluent-bit-klog/cmd/klogctl/internal/savedlog"
)

func enrichHelp() string {
	return `Print one JSON object for each line: its text as "log", and the filter's fields.

Usage:
  klogctl enrich [-p OPTION=VALUE]... [--now TIME] [--join] [FILE]...

With no FILE, or for -, it reads standard input. It undoes gzip and UTF-16, and
takes off the envelopes of CRI, Docker, kubectl logs, journalctl and compose.

Flags:
  -p OPTION=VALUE   set an option of the filter:
` + optionList() + nowFlagHelp + `  --join            print one object for an entry of several lines

Examples:
  klogctl enrich kube-scheduler.log
  kubectl logs -f -n kube-system kube-scheduler-cp1 | klogctl enrich
  journalctl -u kubelet -o json --all | klogctl enrich --join -p keep_original=off
  klogctl enrich old.log.gz --now 2024-07-01T00:00:00Z | jq 'select(.leader_changed_from)'

Exit status: 0 done, 1 an input could not be read, 2 wrong usage.
`
}

func runEnrich(c console, args []string) error {
	flags := newFlagSet()
	filter := addFilterFlags(flags)
	join := flags.Bool("join", false, "")
	paths, err := parseFlags(flags, args)
	if err != nil {
		return err
	}
	config, err := filter.config()
	if err != nil {
		return err
	}
	enricher, err := newLineEnricher(config, filter.now, c.warn)
	if err != nil {
		return err
	}
	defer enricher.Close()
	collectEarly()

	if len(paths) == 0 {
		paths = []string{standardInput}
	}
	out := bufio.NewWriterSize(c.out, 256<<10)
	reading := savedlog.Options{Now: filter.now, Join: *join}
	encoder := newJSONEncoder(out, &config)
	flush := func() error {
		if enricher.EndChunk() {
			enricher.AwaitSave()
		}
		return out.Flush()
	}
	var result error
	seen := map[string]int{}
	for _, path := range paths {
		stream := path + strings.Repeat("\n", seen[path]) // a file given twice is two streams
		seen[path]++
		reading.Origin = savedlog.OriginOfPath(path)
		readErr := readLines(c, path, reading, flush, func(line *savedlog.Line) error {
			return encoder.encode(line, enricher.enrich(stream, line))
		})
		if err := out.Flush(); err != nil {
			return fmt.Errorf("cannot write the output: %w", err)
		}
		if readErr != nil {
			c.unreadable(path, readErr)
			result = errReported
		}
	}
	return result
}

func readLines(c console, path string, reading savedlog.Options, flush func() error, emit func(*savedlog.Line) error) error {
	input, err := c.open(path)
	if err != nil {
		return err
	}
	defer input.Close()
	return savedlog.Read(flushingReader{input, flush}, reading, emit)
}

// flushingReader shows all that is done before each read, since any read may have to wait.
type flushingReader struct {
	input io.Reader
	flush func() error
}

func (f flushingReader) Read(p []byte) (int, error) {
	if err := f.flush(); err != nil {
		return 0, err
	}
	return f.input.Read(p)
}
