package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
)

// longestRepeated is the most lines at a steady rate that are run more than once.
const longestRepeated = 30 * steadyPerSecond

// compare runs a workload's contenders in turn, round after round.
func (b *bench) compare(w workload) error {
	w.file = cmp.Or(w.file, "input.log")
	for _, c := range w.contenders {
		if err := b.verify(w.seenBy(c), c); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	rounds := b.rounds
	if w.delivery == steadyRate && w.lines > longestRepeated {
		rounds = 1
	}
	for i, c := range w.contenders {
		if i == 0 || c.line != nil {
			if err := b.prepareInput(w.seenBy(c)); err != nil {
				return err
			}
			defer os.Remove(filepath.Join(b.dir, w.seenBy(c).file))
		}
	}

	cpu, memory := make([][]float64, len(w.contenders)), make([][]float64, len(w.contenders))
	for range rounds {
		for i, c := range w.contenders {
			used, _, err := b.runFluentBit(w.seenBy(c), c, "Name null")
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			cpu[i], memory[i] = append(cpu[i], used.cpuSeconds), append(memory[i], used.peakMB)
		}
	}

	fmt.Printf("\n%s: %s (%d lines)\n", w.name, w.title, w.lines)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "filter\tCPU s\trange\tadded s\tadded ns/record\ttimes ours\tpeak MB\tadded MB\t")
	added := func(i int) float64 { return median(cpu[i]) - median(cpu[0]) }
	for i, c := range w.contenders {
		ratio := "-"
		if i > 1 && !w.notKlog && added(1) > 0 { // on other logs ours is within the noise
			ratio = fmt.Sprintf("%.1f", added(i)/added(1))
		}
		fmt.Fprintf(table, "%s\t%.2f\t%.2f-%.2f\t%.2f\t%.0f\t%s\t%.0f\t%.0f\t\n", c.name, median(cpu[i]), slices.Min(cpu[i]), slices.Max(cpu[i]),
			added(i), added(i)*1e9/float64(w.lines), ratio, median(memory[i]), median(memory[i])-median(memory[0]))
	}
	return table.Flush()
}

// verify runs a contender on a few lines, so that a filter that does nothing
// or loses records cannot pass for a fast one.
func (b *bench) verify(w workload, c contender) error {
	w.lines = 1000
	if err := b.prepareInput(w); err != nil {
		return err
	}
	_, out, err := b.runFluentBit(w, c, "Name stdout\nFormat json_lines")
	if err != nil {
		return err
	}
	if records := strings.Count(out, "\n"); records != w.lines {
		return fmt.Errorf("%d of %d records came out", records, w.lines)
	}
	if c.proof != "" && strings.Contains(out, c.proof) == w.notKlog {
		return fmt.Errorf("the filter did the wrong thing: %.300s", out)
	}
	if w.before != "" && !strings.Contains(out, `"tier":"control-plane"`) {
		return fmt.Errorf("the records have no Kubernetes metadata: %.300s", out)
	}
	return nil
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}
