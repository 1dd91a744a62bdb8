package enrich

import (
	"container/list"
	"iter"

	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
)

// rank is how much it would cost to forget a process. A leader or a standby
// may be silent for weeks, and never repeats what it is.
type rank uint8

const (
	rankIdle rank = iota // no election state, or its term is over
	rankCandidate
	rankLeading
	rankCount
)

func rankOf(p *process) rank {
	r := rankIdle
	if p.election != nil {
		for _, state := range p.election.Leases() {
			if state.Leading() {
				return rankLeading
			}
			if state == election.Candidate {
				r = rankCandidate
			}
		}
	}
	return r
}

// table holds streams and their processes, up to a limit on processes.
// A stream goes with its last process.
type table struct {
	streams map[string]*stream
	byRank  [rankCount]list.List // of *process, the least recently used first
	size    int
	limit   int
	evicted func(*process)
	last    *process // the last used, which the next record most likely needs
}

func newTable(limit int, evicted func(*process)) *table {
	return &table{streams: make(map[string]*stream), limit: limit, evicted: evicted}
}

func (t *table) find(key []byte) *stream {
	if t.last != nil && t.last.stream.key == string(key) {
		return t.last.stream
	}
	return t.streams[string(key)]
}

// add takes in a stream with the processes that it has.
func (t *table) add(s *stream) {
	t.streams[s.key] = s
	for _, p := range s.inOrder() {
		t.link(p)
	}
}

// remove gives up a stream with its processes.
func (t *table) remove(s *stream) {
	delete(t.streams, s.key)
	for _, p := range s.processes {
		t.unlink(p)
	}
}

// use returns a stream's process, which it adds if need be.
func (t *table) use(s *stream, pid int64) *process {
	if p := t.last; p != nil && p.stream == s && p.pid == pid {
		return p
	}
	p := s.processes[pid]
	if p == nil {
		p = &process{stream: s, pid: pid}
		s.processes[pid] = p
		t.link(p)
	} else {
		t.byRank[p.rank].MoveToBack(p.place)
	}
	t.last = p
	t.trim(p)
	return p
}

// rerank must follow a change in p's election state.
func (t *table) rerank(p *process) {
	if rankOf(p) != p.rank {
		t.unlink(p)
		t.link(p)
		t.trim(p)
	}
}

// trim evicts down to the limit, but spares current and all that outrank it. So
// the table may run one or two over, rather than give up a leader for a passer-by.
func (t *table) trim(current *process) {
	for t.size > t.limit {
		victim := t.leastWanted(current)
		if victim == nil {
			return
		}
		t.unlink(victim)
		s := victim.stream
		if delete(s.processes, victim.pid); len(s.processes) == 0 {
			delete(t.streams, s.key)
		}
		t.evicted(victim)
	}
}

func (t *table) leastWanted(current *process) *process {
	for p := range t.all() {
		if current != nil && p.rank > current.rank {
			break
		}
		if p != current {
			return p
		}
	}
	return nil
}

// all yields the processes, the least wanted first.
func (t *table) all() iter.Seq[*process] {
	return func(yield func(*process) bool) {
		for r := range rankCount {
			for place := t.byRank[r].Front(); place != nil; place = place.Next() {
				if !yield(place.Value.(*process)) {
					return
				}
			}
		}
	}
}

// inOrder returns the streams, by their least wanted process.
func (t *table) inOrder() []*stream {
	streams := make([]*stream, 0, len(t.streams))
	listed := make(map[*stream]bool, len(t.streams))
	for p := range t.all() {
		if !listed[p.stream] {
			listed[p.stream], streams = true, append(streams, p.stream)
		}
	}
	return streams
}

func (t *table) link(p *process) {
	p.rank = rankOf(p)
	p.place = t.byRank[p.rank].PushBack(p)
	t.size++
}

func (t *table) unlink(p *process) {
	t.byRank[p.rank].Remove(p.place)
	t.size--
	if t.last == p {
		t.last = nil
	}
}
