package stream

import (
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
	"github.com/fluentbitklog/fluent-bit-klog/plugin/metrics"
)

var (
	streamsFamily = &metrics.Family{Name: "streams", Help: "Processes remembered.", Gauge: true}
	evictedFamily = &metrics.Family{Name: "evicted_streams_total", Help: "Processes forgotten because of max_streams."}
)

// Config is what a Table needs of the options.
type Config struct {
	MaxProcesses  int
	RenewDeadline time.Duration
}

// Table is the streams of one filter instance. It is not safe for concurrent use.
type Table struct {
	config   Config
	cache    *cache
	open     openEntries
	leases   leaseMetrics
	handover handoverLink
	unsaved  bool            // election state has changed since Settle
	status   election.Status // what Observe last returned

	size, evictions *metrics.Series
}

// NewTable returns an empty Table, whose metrics are in set.
func NewTable(config Config, set *metrics.Set) *Table {
	t := &Table{config: config, leases: newLeaseMetrics(set), size: set.New(streamsFamily), evictions: set.New(evictedFamily)}
	t.cache = newCache(config.MaxProcesses, t.evicted)
	return t
}

// Find returns the stream with a key from AppendKey, or nil.
func (t *Table) Find(key []byte) *Stream {
	if s := t.cache.find(key); s != nil {
		return s
	}
	return t.takeOver(key)
}

// Add returns a new stream. A stream goes with its last process, so Use must follow.
func (t *Table) Add(key []byte) *Stream {
	s := newStream(string(key))
	t.cache.add(s)
	return s
}

// Use returns a stream's process. To add one it may evict another.
func (t *Table) Use(s *Stream, pid int64) *Process { return t.cache.use(s, pid) }

// Settle brings the gauges up to date, and reports whether there is anything new to save.
func (t *Table) Settle() (unsaved bool) {
	t.size.Set(float64(t.cache.size))
	t.leases.settle()
	unsaved, t.unsaved = t.unsaved, false
	return unsaved
}

func (t *Table) evicted(p *Process) {
	t.evictions.Inc()
	t.unsaved = t.unsaved || p.election != nil
	if len(p.stream.processes) == 0 {
		t.open.abandon(p.stream)
	}
}
