package main

import (
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/cmd/klogctl/internal/savedlog"
	"github.com/fluentbitklog/fluent-bit-klog/internal/option"
	"github.com/fluentbitklog/fluent-bit-klog/internal/pipeline"
)

// lineEnricher passes saved lines through the filter's pipeline. It must be closed.
type lineEnricher struct {
	*pipeline.Pipeline
	now func() time.Time // the time of a line with no envelope

	record pipeline.Record
	keys   pipeline.SavedLine
	origin *savedlog.Origin // the one in keys
}

func newLineEnricher(config option.Config, now func() time.Time, warn func(message string)) (*lineEnricher, error) {
	config.Envelope = false // savedlog has taken it off
	p, err := pipeline.New(config, warn)
	if err != nil {
		return nil, usageError{err}
	}
	e := &lineEnricher{Pipeline: p, now: now}
	e.record.Keys = &e.keys
	return e, nil
}

// enrich returns the fields of a line of the named input, or nil if it gets none.
func (e *lineEnricher) enrich(input string, line *savedlog.Line) *pipeline.Result {
	at := line.Time
	if at.IsZero() {
		at = e.now()
	}
	e.record.Tag = append(append(append(e.record.Tag[:0], input...), 0), line.Source...)
	e.keys.Path = e.record.Tag[:len(input)]
	e.record.Text, e.record.Time = line.Text, max(at.UnixMicro(), 0)
	e.keys.Stamped, e.keys.Stdout = line.Zoned, line.Output == "stdout"
	if o := line.Origin; o != e.origin {
		e.origin, e.keys.Namespace, e.keys.Container, e.keys.Unit = o, []byte(o.Namespace), []byte(o.Container), []byte(o.Unit)
	}
	return e.Process(&e.record)
}
