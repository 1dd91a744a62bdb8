// Command bench measures the filter beside Fluent Bit's own, in one real Fluent
// Bit. Run it from the root of the checkout, with `make bench`.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

// bench is one run of the program.
type bench struct {
	host    fluentbit.Host
	library string
	dir     string // for inputs and configurations
	lines   int
	rounds  int
	logs    corpus
}

func main() {
	var b bench
	flag.IntVar(&b.lines, "lines", 1_000_000, "lines in a workload")
	flag.IntVar(&b.rounds, "rounds", 3, "runs of each filter; the median is reported")
	only := flag.String("only", "", "run only the sections whose name matches this `regexp`")
	flag.Parse()
	if err := b.run(*only); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(only string) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if b.lines < 1000 || b.rounds < 1 {
		return errors.New("use at least 1000 lines and one round")
	}
	hosts, err := fluentbit.Find()
	if err != nil {
		return err
	}
	if len(hosts) == 0 {
		return errors.New("put fluent-bit on PATH or set FLUENT_BIT")
	}
	b.host = hosts[0]
	if b.library, err = filepath.Abs("dist/flb-filter_klog.so"); err != nil {
		return err
	}
	if b.logs, err = readCorpus("test/logs"); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "klog-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if err := b.writeSupportFiles(); err != nil {
		return err
	}

	fmt.Printf("Fluent Bit %s, %s, %d cores; medians of %d rounds\n", b.host.Version, runtime.Version(), runtime.NumCPU(), b.rounds)
	for _, w := range b.workloads() {
		if wanted.MatchString(w.name) {
			if err := b.compare(w); err != nil {
				return fmt.Errorf("%s: %w", w.name, err)
			}
		}
	}
	for _, section := range []struct {
		name string
		run  func() error
	}{{"growth", b.growth}, {"klogctl", b.klogctlMemory}} {
		if wanted.MatchString(section.name) {
			if err := section.run(); err != nil {
				return fmt.Errorf("%s: %w", section.name, err)
			}
		}
	}
	return nil
}
