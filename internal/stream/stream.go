// Package stream holds all that outlives a record: each process's election
// state, a stream's zone and open entries, and the metrics of leases.
// Its times are Unix microseconds.
package stream

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
)

// noPID stands for the pid of a stream that has had no text header.
const noPID = -1

// Stream is the records of one tag that agree in stream_keys.
type Stream struct {
	key           string
	savedKeyBytes int   // the length of key in a state file, or 0 until that is needed
	pid           int64 // of the latest header
	zoneOffset    int64 // the last found, for time_zone auto
	date          dateCache
	processes     map[int64]*Process
	outputs       [2]output // stderr and stdout

	hasOldKey bool  // it is from a state file of version 1, whose default stream_keys were fewer
	leftBy    Owner // set while the stream waits out a reload
}

// output is what waits on one of a stream's outputs, whose lines may come between the other's.
type output struct {
	open   *OpenEntry
	pieces *pieces
}

func (s *Stream) output(stdout bool) *output {
	if stdout {
		return &s.outputs[1]
	}
	return &s.outputs[0]
}

// Process is the records of a stream that share a pid.
type Process struct {
	stream   *Stream
	pid      int64
	election *election.Process // nil until it logs something of an election
	leadership

	// Times of its lines.
	seenAt     int64
	changedAt  int64 // when election last changed
	restoredAt int64 // changedAt, as restored: older lines are being read again
	rereading  bool  // the last line was one of those

	namespace        string
	namespaceGuessed bool // from the tag in a state file that has no namespaces

	tenant       *tenant // of namespace, while p is in a cache
	bytes        int     // as counted there
	isUnsaved    bool
	rank         rank
	older, newer *Process     // in the queue for rank
	gauges       []leaseGauge // nil until worked out
}

// PID returns the process's pid.
func (p *Process) PID() int64 { return p.pid }

func newStream(key string) *Stream {
	return &Stream{key: key, pid: noPID, processes: make(map[int64]*Process, 1)}
}

// Has reports whether p, which may be nil, is one of the stream's processes.
func (s *Stream) Has(p *Process) bool { return p != nil && p.stream == s }

// PID returns the pid of the stream's latest header, to which a line with none belongs.
func (s *Stream) PID() int64 { return s.pid }

// SawHeader makes pid the stream's current process. The stream's first header
// names the process that has so far logged without one.
func (s *Stream) SawHeader(pid int64) {
	if s.pid == noPID {
		if p := s.processes[noPID]; p != nil {
			delete(s.processes, noPID)
			p.pid, s.processes[pid] = pid, p
		}
	}
	s.pid = pid
}

// HasElection reports whether the current process has logged anything of an election.
func (s *Stream) HasElection() bool {
	p := s.processes[s.pid]
	return p != nil && p.election != nil
}

// inOrder returns the stream's processes, the longest silent first.
func (s *Stream) inOrder() []*Process {
	return slices.SortedFunc(maps.Values(s.processes), func(a, b *Process) int {
		return cmp.Or(cmp.Compare(a.seenAt, b.seenAt), cmp.Compare(a.pid, b.pid))
	})
}
