package timeline

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/cmd/klogctl/internal/record"
	"github.com/fluentbitklog/fluent-bit-klog/cmd/klogctl/internal/savedlog"
	"github.com/fluentbitklog/fluent-bit-klog/parser"
	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
)

// Collector reads logs and keeps what a Timeline needs. Its memory grows with
// the number of changes of state, not of lines.
type Collector struct {
	enricher *record.Enricher
	now      func() time.Time
	parser   parser.Parser

	streams   map[streamKey]*stream
	processes []*process
	logs      int
	files     int
	lines     int
}

type streamKey struct {
	log      int // 0 if the records themselves say where they are from
	source   string
	exported bool
}

// NewCollector returns a Collector for an enricher that writes all fields under their default names.
func NewCollector(enricher *record.Enricher, now func() time.Time) *Collector {
	return &Collector{enricher: enricher, now: now, streams: map[streamKey]*stream{}}
}

// Log is one log, which may have been rotated into several files.
type Log struct {
	collector *Collector
	number    int
	name      string
	tag       string

	previous         Time // of the last exported record
	forward, reverse int  // steps in time between exported records
}

// Begin starts a log. Its process gets the name, unless the lines give a better one.
func (c *Collector) Begin(name string) *Log {
	c.logs++
	return &Log{collector: c, number: c.logs, name: name, tag: strconv.Itoa(c.logs)}
}

// Read takes the log's next file. After an error, all before it still counts.
func (l *Log) Read(file string, input io.Reader) error {
	l.collector.files++
	return savedlog.Read(input, savedlog.Options{Now: l.collector.now}, func(line *savedlog.Line) error {
		l.collector.lines++
		if records, ok := readExport(line.Text); ok {
			for _, r := range records {
				l.addExported(r, Evidence{File: file, Line: line.Number})
			}
			return nil
		}
		if err := l.addRaw(file, line); err != nil {
			return fmt.Errorf("line %d: %w", line.Number, err)
		}
		return nil
	})
}

func (l *Log) addRaw(file string, line *savedlog.Line) error {
	c := l.collector
	enriched, err := c.enricher.Enrich(l.tag, line)
	if err != nil {
		return err
	}
	o := &observation{Evidence: Evidence{File: file, Line: line.Number}, order: int64(c.lines)}
	if err := enriched.Scalars(o.set); err != nil {
		return err
	}
	key := streamKey{log: l.number, source: line.Source}
	if !o.concernsElection() {
		if s := c.streams[key]; s != nil && !o.Time.IsZero() && (o.pid == "" || o.pid == s.latest.pid) {
			s.latest.addStateless(o)
		}
		return nil
	}
	if o.Text = excerpt(line.Text); c.placeInTime(o, line.Text, line.Time) {
		s := c.stream(key, cmp.Or(line.Source, l.name), l.name)
		c.process(s, o.pid).add(o, false)
	}
	return nil
}

func (l *Log) addExported(r exported, where Evidence) {
	c := l.collector
	o := r.observation()
	text := r.text()
	if !o.concernsElection() || !c.placeInTime(o, text, r.time()) {
		return
	}
	o.File, o.Line, o.Text, o.order = where.File, where.Line, excerpt(bytes.TrimRight(text, "\r\n")), o.Time.UnixMicro()

	key := streamKey{exported: true}
	name, detail := r.origin()
	if key.source = name + "\x00" + detail; name == "" {
		key.log, name = l.number, l.name
	}
	s := c.stream(key, name, detail)
	p := c.process(s, o.pid)
	if key.log != 0 && l.startsAnotherProcess(p.leases[o.lease], o) {
		p = c.newProcess(s, p.pid)
	}
	switch {
	case l.previous.IsZero():
	case o.Time.After(l.previous.Time):
		l.forward++
	case o.Time.Before(l.previous.Time):
		l.reverse++
	}
	l.previous = o.Time
	p.add(o, l.reverse > l.forward)
}

// startsAnotherProcess tells apart processes whose records, like those of
// `klogctl enrich`, differ in nothing but their place: one follows the other.
func (l *Log) startsAnotherProcess(t *track, o *observation) bool {
	first := func(o *observation) bool { return o.changed && o.from == election.Unknown }
	switch {
	case t == nil:
		return false
	case l.forward > 3*l.reverse:
		return first(o) && slices.ContainsFunc(*t, func(o *observation) bool { return o.state != election.Unknown })
	case l.reverse > 3*l.forward:
		return o.state != election.Unknown && slices.ContainsFunc(*t, first)
	}
	return false
}

// placeInTime finds a time for a record with no klog_time, as other loggers' lines are under `leader all`.
func (c *Collector) placeInTime(o *observation, text []byte, recordTime time.Time) bool {
	if o.Time.IsZero() {
		o.Time.Time = recordTime
		if entry, ok := c.parser.ParseForeign(text); ok && !entry.Time.IsZero() {
			o.Time.Time = entry.Time
		}
	}
	o.Time.Time = o.Time.UTC()
	return o.Time.Year() >= 1970 && o.Time.Year() <= 9999
}

func (c *Collector) stream(key streamKey, name, detail string) *stream {
	if c.streams[key] == nil {
		c.streams[key] = &stream{name: name, detail: detail, byPID: map[string]*process{}}
	}
	return c.streams[key]
}

// process finds a record's process as the filter does: with no pid, it is the stream's latest.
func (c *Collector) process(s *stream, pid string) *process {
	switch {
	case s.byPID[pid] != nil && pid != "":
		s.latest = s.byPID[pid]
	case s.latest == nil || pid != "" && s.latest.pid != "":
		c.newProcess(s, pid)
	case pid != "":
		s.latest.pid, s.byPID[pid] = pid, s.latest
	}
	return s.latest
}

func (c *Collector) newProcess(s *stream, pid string) *process {
	p := &process{stream: s, pid: pid, leases: map[string]*track{}}
	s.latest, s.byPID[pid] = p, p
	c.processes = append(c.processes, p)
	return p
}

// Timeline ends the collecting and returns what was found, with the leases in order of name.
func (c *Collector) Timeline() *Timeline {
	nameProcesses(c.processes)
	leases := map[string]*Lease{}
	for _, p := range c.processes {
		p.nameLeases()
		for name, t := range p.leases {
			if leases[name] == nil {
				leases[name] = newLease(name)
			}
			replay(leases[name], p, *t)
		}
	}
	timeline := &Timeline{Leases: []*Lease{}, Files: c.files, Lines: c.lines}
	for _, name := range slices.Sorted(maps.Keys(leases)) {
		lease := leases[name]
		if name == "" && len(lease.Terms)+len(lease.Standbys) == 0 && len(leases) > 1 {
			continue
		}
		lease.relateTerms()
		timeline.Leases = append(timeline.Leases, lease)
	}
	return timeline
}
