// Package pipeline is the one path from a record to its fields, which the filter
// and klogctl share: parse, find the stream, follow the election, fill the fields.
package pipeline

import (
	"fmt"

	"github.com/fluentbitklog/fluent-bit-klog/internal/option"
	"github.com/fluentbitklog/fluent-bit-klog/internal/stream"
	"github.com/fluentbitklog/fluent-bit-klog/parser"
	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
)

// Pipeline is one instance of the filter. It is not safe for concurrent use, but for AwaitSave.
type Pipeline struct {
	config   option.Config
	parser   parser.Parser
	streams  *stream.Table
	counters *counters
	state    *stateFile // nil without state_file

	key    []byte // of the stream at hand
	result Result
}

// Handover keeps election state from one Pipeline to the next. The zero value is ready to use.
type Handover = stream.Handover

// New returns a Pipeline, which must be closed. warn is told of trouble, from any goroutine.
func New(config option.Config, warn func(message string)) (*Pipeline, error) {
	return Resume(new(Handover), "", config, warn)
}

// Resume is New for a named instance that may follow a hot reload.
func Resume(handover *Handover, instance string, config option.Config, warn func(message string)) (*Pipeline, error) {
	p := &Pipeline{config: config, counters: newCounters()}
	p.parser.MaxPairs = max(config.MaxFields, parser.DefaultMaxPairs) // a low max_fields must not hide a lease
	p.streams = stream.NewTable(stream.Config{MaxProcesses: config.MaxStreams, RenewDeadline: config.RenewDeadline}, &p.counters.set)
	if config.Leader == option.LeaderOff {
		return p, nil
	}

	owner := stream.Owner{Instance: instance, Prefix: config.Prefix}
	if config.StateFile != "" {
		var err error
		p.state, err = openStateFile(config.StateFile, p.streams, func(message string) {
			p.counters.stateTroubles.Add(1)
			warn(message)
		})
		if err != nil {
			return nil, fmt.Errorf("option state_file: %w", err)
		}
		owner.StateFile = p.state.Path()
	}
	p.streams.Resume(handover, owner)
	p.streams.Settle()
	if p.state != nil {
		p.state.start()
	}
	return p, nil
}

// finding is what is known of the record at hand.
type finding struct {
	*Record
	origin *Origin
	entry  *parser.Entry    // nil if the record gets leader fields only
	merged bool             // entry is from the record's keys, not its text
	time   int64            // the line's own, or NoTime
	status *election.Status // nil if there is no election state
}

// Process moves the record's stream on, and returns nil if the record is to be left alone.
func (p *Pipeline) Process(r *Record) *Result {
	found := finding{Record: r, time: NoTime}
	if !p.examine(&found) {
		p.counters.skipped.Inc()
		return nil
	}
	return p.resultOf(&found)
}

// EndChunk settles the metrics, and drops all references to the records so far.
// If it reports true, the records are not done with until AwaitSave has returned.
func (p *Pipeline) EndChunk() (saving bool) {
	p.parser.Release()
	p.result.Fields.Release()
	if cap(p.key) > 64<<10 {
		p.key = nil
	}
	if saving = p.streams.Settle() && p.state != nil; saving {
		p.state.update()
	}
	return saving
}

// AwaitSave waits for the state file, unless the disk is slow.
func (p *Pipeline) AwaitSave() { p.state.Save() }

// Close finishes the state file, and hands the election state over.
func (p *Pipeline) Close() {
	if p.EndChunk() {
		p.AwaitSave()
	}
	if p.state != nil {
		p.state.Close()
	}
	p.streams.HandOver()
}
