// Package enrich adds klog's fields and leader-election state to the records
// of a Fluent Bit chunk. The filter, the klog_forward output and klogctl share
// it. It is not a stable API; parser and parser/election are.
package enrich

import (
	"cmp"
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
	options       Options
	names         *names
	vocabulary    vocabulary
	readsPlainLog bool            // "log" is the text's key, and means nothing else
	file          *statefile.File // nil without state_file
	shortcut      shortcut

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
	writer    *writer
	date      dateCache
	status    election.Status
	streamKey []byte
	tagStream *stream // the stream of records with none of stream_keys, once found
	scratch   []byte  // for resolveCollisions
	merged    []byte  // a merged record, as JSON again
	precedent precedent
	routine   routine
}

// New returns an Enricher, which must be closed. warn is told of trouble with
// the state file, from any goroutine.
func New(options Options, warn func(message string)) (*Enricher, error) {
	names := newNames(options.prefix)
	e := &Enricher{
		options:    options,
		vocabulary: newVocabulary(names, options.streamKeys),
		stats:      newStats(),
		names:      names,
		writer:     newWriter(names, options.omitted),
		// A low max_fields must not hide a lease from the election.
		parser: parser.Parser{MaxPairs: max(options.maxFields, parser.DefaultMaxPairs)},
	}
	e.readsPlainLog = cmp.Or(options.key, "log") == "log" && e.vocabulary.lookUp([]byte("log")) == nil
	e.shortcut = newShortcut(&options, e.writer)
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

	out = e.enrichEvents(dst, tag, chunk)
	e.stats.settle(e.streams.size)
	if err = e.events.Err(); err != nil {
		e.stats.unreadable.Inc()
	}
	return out, false, err
}

// enrichEvents appends nothing if no record changes.
func (e *Enricher) enrichEvents(out, tag, chunk []byte) []byte {
	e.tag = tag
	e.open.selectTag(tag)
	copied, skipped := 0, 0 // chunk[:copied] is in out
	for e.events.Reset(chunk); e.events.Next(); {
		var found finding
		var text []byte
		if e.isPlainLine() {
			found.source = &e.events.Members[0]
			text = e.events.Text(found.source)
		} else {
			found.source, text = e.findText()
		}

		switch start, _ := e.events.Span(); {
		case e.precedent.stream != nil && e.examineRoutine(found.source, text):
			out = e.writeRoutine(out, found.source) // any other record ends a precedent, so copied is at start
		case len(e.events.Members) == 0:
			continue
		case e.examine(&found, text):
			out = e.write(append(out, chunk[copied:start]...), &found)
			injectFault(found.entry)
		default:
			skipped++
			continue
		}
		if e.precedent.stream != nil && e.precedent.coversLines {
			out = e.appendRoutineLines(out)
		}
		_, copied = e.events.Span()
	}
	e.stats.skipped.Add(skipped)
	if copied == 0 {
		return out
	}
	return append(out, chunk[copied:]...)
}

// release drops all references to the host's memory, and large buffers.
func (e *Enricher) release() {
	e.tag, e.tagStream, e.precedent.stream, e.routine = nil, nil, nil, routine{}
	e.events.Reset(nil)
	e.parser.Release()
	e.merged, e.streamKey, e.scratch = keepIfSmall(e.merged), keepIfSmall(e.streamKey), keepIfSmall(e.scratch)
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
