// Package enrich adds klog's fields and leader-election state to the records
// of a Fluent Bit chunk. The filter, the klog_forward output and klogctl share
// it. It is not a stable API; parser and parser/election are.
package enrich

import (
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/fluentbitklog/fluent-bit-klog/parser"
	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
	"github.com/fluentbitklog/fluent-bit-klog/plugin/event"
	"github.com/fluentbitklog/fluent-bit-klog/plugin/metrics"
	"github.com/fluentbitklog/fluent-bit-klog/plugin/statefile"
)

// Enricher is one instance of the filter. It is safe for concurrent use.
type Enricher struct {
	options    Options
	textKeys   []string
	vocabulary vocabulary
	file       *statefile.File // nil without state_file

	mu      sync.Mutex
	streams *table
	open    openEntries
	stats   *stats
	unsaved bool // election state has changed in this chunk

	// For the chunk and the record at hand.
	tag       []byte
	events    event.Reader
	record    record
	parser    parser.Parser
	writer    writer
	status    election.Status
	streamKey []byte
	merged    []byte // a merged record, as JSON again
}

// New returns an Enricher, which must be closed. warn is told of trouble with
// the state file, from any goroutine.
func New(options Options, warn func(message string)) (*Enricher, error) {
	names := newNames(options.prefix, options.omitted)
	e := &Enricher{
		options:    options,
		textKeys:   options.textKeys(),
		vocabulary: newVocabulary(names, options.streamKeys),
		stats:      newStats(),
		writer:     writer{names: names},
		// A low max_fields must not hide a lease from the election.
		parser: parser.Parser{MaxPairs: max(options.maxFields, parser.DefaultMaxPairs)},
	}
	e.streams = newTable(options.maxStreams, e.evicted)
	if options.leader == leaderOff {
		return e, nil
	}
	if options.stateFile != "" {
		if err := e.openStateFile(warn); err != nil {
			return nil, fmt.Errorf("option state_file: %w", err)
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.announceInherited()
	return e, nil
}

// Enrich appends chunk's events to dst, with their fields. If changed is false,
// which it is after any error, the caller passes on chunk itself.
func (e *Enricher) Enrich(dst, tag, chunk []byte) (out []byte, changed bool, err error) {
	out, unsaved, err := e.enrichLocked(dst, tag, chunk)
	if unsaved && e.file != nil {
		e.file.Save()
	}
	if err != nil {
		return dst, false, err
	}
	return out, len(out) > len(dst), nil
}

func (e *Enricher) enrichLocked(dst, tag, chunk []byte) (out []byte, unsaved bool, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	defer func() {
		if fault := recover(); fault != nil {
			e.stats.panics.Inc()
			err = fmt.Errorf("panic: %v\n%s", fault, debug.Stack())
		}
		unsaved, e.unsaved = e.unsaved, false
		e.release()
	}()

	e.tag, e.writer.out = tag, dst
	e.open.selectTag(tag)
	e.events.Reset(chunk)
	copied, skipped := 0, 0 // chunk[:copied] is in the output
	for e.events.Next() {
		var found finding
		if !e.examine(&found) {
			skipped += min(1, len(e.events.Members))
			continue
		}
		start, end := e.events.Span()
		e.writer.out, copied = append(e.writer.out, chunk[copied:start]...), end
		e.write(&found)
		injectFault(&found)
	}
	if copied > 0 {
		e.writer.out = append(e.writer.out, chunk[copied:]...)
	}
	e.stats.skipped.Add(skipped)
	e.stats.settle(e.streams.size)
	if err = e.events.Err(); err != nil {
		e.stats.unreadable.Inc()
	}
	return e.writer.out, false, err
}

// release drops all references to the host's memory, and large buffers.
func (e *Enricher) release() {
	e.tag = nil
	e.events.Reset(nil)
	e.parser.Release()
	e.writer.release()
	e.merged, e.streamKey = keepIfSmall(e.merged), keepIfSmall(e.streamKey)
}

func keepIfSmall(buffer []byte) []byte {
	if cap(buffer) > 64<<10 {
		return nil
	}
	return buffer
}

// FlushMetrics calls report for each series that is new or has changed.
func (e *Enricher) FlushMetrics(report func(series *metrics.Series, value float64)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.stats.set.Flush(report)
}

// Close finishes the state file, and leaves the election state for the
// Enricher that follows a hot reload.
func (e *Enricher) Close() {
	if e.file != nil {
		e.file.Close()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.bequeath()
}
