package main

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// corpus is the real logs' lines.
type corpus struct {
	text, json []string
}

func readCorpus(dir string) (corpus, error) {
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
	return c, nil
}

// source gives a workload's i-th line.
type source func(i int) string

func cycle(lines []string) source {
	return func(i int) string { return lines[i%len(lines)] }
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
