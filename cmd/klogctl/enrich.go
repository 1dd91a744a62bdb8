package main

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/fluentbitklog/fluent-bit-klog/cmd/klogctl/internal/record"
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
	options, err := filter.options()
	if err != nil {
		return err
	}
	enricher, err := record.NewEnricher(options, filter.now, c.warn)
	if err != nil {
		return usageError{err}
	}
	defer enricher.Close()
	collectEarly()

	if len(paths) == 0 {
		paths = []string{standardInput}
	}
	out := bufio.NewWriterSize(c.out, 256<<10)
	reading := savedlog.Options{Now: filter.now, Join: *join}
	var result error
	seen := map[string]int{}
	for _, path := range paths {
		stream := path + strings.Repeat("\n", seen[path]) // a file given twice is two streams
		seen[path]++
		readErr := printRecords(c, path, reading, out, func(line *savedlog.Line) (*record.Record, error) {
			return enricher.Enrich(stream, line)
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

func printRecords(c console, path string, reading savedlog.Options, out *bufio.Writer, enrich func(*savedlog.Line) (*record.Record, error)) error {
	input, err := c.open(path)
	if err != nil {
		return err
	}
	defer input.Close()
	return savedlog.Read(flushingReader{input, out}, reading, func(line *savedlog.Line) error {
		enriched, err := enrich(line)
		if err != nil {
			return fmt.Errorf("line %d: %w", line.Number, err)
		}
		return enriched.WriteJSON(out)
	})
}

// flushingReader shows all that is done before each read, since any read may have to wait.
type flushingReader struct {
	input io.Reader
	out   *bufio.Writer
}

func (f flushingReader) Read(p []byte) (int, error) {
	if err := f.out.Flush(); err != nil {
		return 0, err
	}
	return f.input.Read(p)
}
