package main

import (
	"errors"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/fluentbitklog/fluent-bit-klog/cmd/klogctl/internal/export"
	"github.com/fluentbitklog/fluent-bit-klog/cmd/klogctl/internal/logfiles"
	"github.com/fluentbitklog/fluent-bit-klog/cmd/klogctl/internal/savedlog"
	"github.com/fluentbitklog/fluent-bit-klog/cmd/klogctl/internal/timeline"
)

// collect reads all that it can. It also returns the folder that the files share.
func collect(c console, enricher *lineEnricher, paths []string) (found *timeline.Timeline, root string, result error) {
	fromInput := len(paths) == 0 || slices.Contains(paths, standardInput)
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == standardInput })
	set := logfiles.Find(paths, func(path string, err error) {
		c.unreadable(path, err)
		result = errReported
	})
	meter := newProgress(c.err, set.Bytes)
	defer meter.clear()
	r := &logReader{enricher: enricher, collector: timeline.NewCollector()}
	read := func(path, name string, input io.ReadCloser, err error) {
		if err == nil {
			err = errors.Join(r.read(name, meter.counting(input)), input.Close())
		}
		if err != nil {
			meter.clear()
			c.unreadable(path, err)
			result = errReported
		}
	}
	for _, files := range set.Logs {
		r.begin(files.Name)
		for _, path := range files.Files {
			input, err := os.Open(path)
			read(path, path, input, err)
		}
	}
	if fromInput {
		meter.total = 0
		r.begin("stdin")
		read(standardInput, "stdin", io.NopCloser(c.in), nil)
	}
	found = r.collector.Timeline()
	found.Files, found.Lines = r.files, r.lines
	return found, set.Root, result
}

// logReader passes the lines of one log after another to a Collector, with their fields.
type logReader struct {
	enricher  *lineEnricher
	collector *timeline.Collector

	log    *timeline.Log
	tag    string // unlike any other log's, and ends in its path, which may tell the program
	record timeline.Record

	logs, files, lines int
}

func (r *logReader) begin(name string) {
	r.logs++
	r.log, r.tag = r.collector.Begin(name), ""
}

// read takes the log's next file. After an error, all before it still counts.
func (r *logReader) read(file string, input io.Reader) error {
	r.files++
	if r.tag == "" {
		r.tag = strconv.Itoa(r.logs) + "/" + file
	}
	return savedlog.Read(input, savedlog.Options{Now: r.enricher.now, Origin: savedlog.OriginOfPath(file)}, func(line *savedlog.Line) error {
		r.lines++
		stored := export.Read(line.Text)
		for _, s := range stored {
			r.record = timeline.Record{Text: s.Text, Fields: &s.Fields, Time: s.Time, Source: s.Source, Run: s.Run, Exported: true}
			r.add(file, line)
		}
		if stored != nil {
			return nil
		}
		r.record = timeline.Record{Text: line.Text, Time: line.Time, Source: line.Source, Origin: (*timeline.Origin)(line.Origin)}
		if result := r.enricher.enrich(r.tag, line); result != nil {
			r.record.Fields = &result.Fields
		}
		r.add(file, line)
		return nil
	})
}

func (r *logReader) add(file string, line *savedlog.Line) {
	r.record.File, r.record.Line = file, line.Number
	r.log.Add(&r.record)
}
