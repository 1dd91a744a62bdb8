package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/plugin/enrich"
	"github.com/fluentbitklog/fluent-bit-klog/test/chunks"
)

// growth prints how much larger records get, as msgpack.
func (b *bench) growth() error {
	fmt.Println("\ngrowth: bytes in a record that has only its line")
	for _, format := range []struct {
		name  string
		lines []string
	}{{"text", b.logs.text}, {"JSON", b.logs.json}} {
		var chunk []byte
		for _, line := range format.lines {
			chunk = append(chunk, chunks.Plain(time.Now(), "log", line)...)
		}
		for _, keep := range []string{"on", "off"} {
			options, err := enrich.ParseOptions([]enrich.Setting{{Name: "keep_original", Value: keep}})
			if err != nil {
				return err
			}
			enricher, err := enrich.New(options, nil)
			if err != nil {
				return err
			}
			out, _, err := enricher.Enrich(nil, []byte(format.name+keep), chunk)
			if enricher.Close(); err != nil {
				return err
			}
			fmt.Printf("  %s, keep_original %-3s  %d to %d (%.1f times)\n", format.name, keep,
				len(chunk)/len(format.lines), len(out)/len(format.lines), float64(len(out))/float64(len(chunk)))
		}
	}
	return nil
}

// klogctlMemory runs klogctl enrich on a file of 1000 bytes for each line asked for.
func (b *bench) klogctlMemory() error {
	path := filepath.Join(b.dir, "large.log")
	defer os.Remove(path)
	line, lines, size := cycle(b.logs.text), 0, 0
	for ; size < b.lines*1000; lines++ {
		size += len(line(lines)) + 1
	}
	if err := appendLines(path, line, 0, lines); err != nil {
		return err
	}
	used, err := measure(exec.Command("dist/klogctl", "enrich", path), nil)
	if err == nil {
		fmt.Printf("\nklogctl: enrich on %d MB (%d lines) took %.1f CPU s and %.0f MB at its peak\n", size/1e6, lines, used.cpuSeconds, used.peakMB)
	}
	return err
}
