package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// corpus is the real logs' lines.
type corpus struct {
	text, json, zap []string
}

func readCorpus() (corpus, error) {
	const dir = "test/logs"
	var c corpus
	paths, _ := filepath.Glob(filepath.Join(dir, "*", "kube-*.log"))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return c, err
		}
		isJSON := strings.HasSuffix(filepath.Dir(path), "-json")
		for _, line := range strings.Split(strings.TrimSuffix(string(data), "\n"), "\n") {
			if !isJSON {
				c.text = append(c.text, line)
			} else if strings.HasPrefix(line, `{"ts":`) {
				c.json = append(c.json, line)
			}
		}
	}
	if len(c.text) == 0 || len(c.json) == 0 {
		return c, errors.New("no logs under " + dir + "; run from the root of the checkout")
	}
	var err error
	c.zap, err = readZippedJSON("parser/testdata/etcd-3.6.14.log.gz")
	return c, err
}

func readZippedJSON(path string) ([]string, error) {
	zipped, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	reader, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(reader)
	return slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool { return !strings.HasPrefix(line, "{") }), err
}

// source gives a workload's i-th line.
type source func(i int) string

func cycle(lines []string) source {
	return func(i int) string { return lines[i%len(lines)] }
}

// asCRI puts each line in a runtime's envelope, stamped just after its own time.
func asCRI(lines []string) []string {
	const header = "0102 15:04:05.000000"
	wrapped := make([]string, len(lines))
	var at time.Time
	for i, line := range lines {
		if own, err := time.Parse(header, line[min(1, len(line)):min(1+len(header), len(line))]); err == nil {
			at = own.AddDate(2026, 0, 0)
		}
		at = at.Add(41_237 * time.Nanosecond)
		wrapped[i] = at.Format(time.RFC3339Nano) + " stderr F " + line
	}
	return wrapped
}

// linesIn returns how many lines it takes to fill so many bytes.
func linesIn(line source, size int) (lines int) {
	for ; size > 0; lines++ {
		size -= len(line(lines)) + 1
	}
	return lines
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

// appendLines adds the lines from first up to end to a file.
func appendLines(path string, line source, first, end int) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	for i := first; i < end; i++ {
		_, _ = out.WriteString(line(i) + "\n") // Flush reports the error.
	}
	return errors.Join(out.Flush(), file.Close())
}
