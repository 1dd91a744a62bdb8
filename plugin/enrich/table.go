package enrich

import (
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
	byRank  [rankCount]queue
	size    int
	limit   int
	evicted func(*process)
	last    *process // the last used, which the next record most likely needs

	// byPID has processes at their pid's low bits, where a later one may take
	// their place. It saves the cache misses of a large map.
	byPID [1 << 14]*process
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

// add takes in a stream with the processes that it has, in place of any with its key.
func (t *table) add(s *stream) {
	if older := t.streams[s.key]; older != nil {
		t.remove(older)
	}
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
	slot := t.slot(pid)
	p := *slot
	if p == nil || p.stream != s || p.pid != pid {
		if p = s.processes[pid]; pid != noPID { // sawHeader would leave that one in the wrong slot
			*slot = p
		}
	}
	if p == nil {
		p = &process{stream: s, pid: pid}
		s.processes[pid] = p
		t.link(p)
	} else {
		peers := &t.byRank[p.rank]
		peers.remove(p)
		peers.add(p)
	}
	t.last = p
	t.trim(p)
	return p
}

func (t *table) slot(pid int64) **process { return &t.byPID[uint64(pid)%uint64(len(t.byPID))] }

// rerank must follow a change in p's election state.
func (t *table) rerank(p *process) {
	if rankOf(p) != p.rank {
		t.unlink(p)
		t.link(p)
		t.trim(p)
	}
}

// trim evicts down to the limit, the lowest rank first, and spares current.
// Each lower rank keeps a tenth of the limit even where higher ranks have taken
// all of it: killed leaders never leave, and must not starve the living.
func (t *table) trim(current *process) {
	if t.size <= t.limit {
		return
	}
	outranked := 0 // processes of the ranks already trimmed
	for r := range rankCount {
		peers := &t.byRank[r]
		for t.size-outranked > t.limit && peers.size > t.limit/10 && peers.oldest != current {
			t.evict(peers.oldest)
		}
		outranked += peers.size
	}
}

func (t *table) evict(p *process) {
	t.unlink(p)
	s := p.stream
	if delete(s.processes, p.pid); len(s.processes) == 0 {
		delete(t.streams, s.key)
	}
	t.evicted(p)
}

// all yields the processes, the least wanted first.
func (t *table) all() iter.Seq[*process] {
	return func(yield func(*process) bool) {
		for r := range rankCount {
			for p := t.byRank[r].oldest; p != nil; p = p.newer {
				if !yield(p) {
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
	t.byRank[p.rank].add(p)
	t.size++
}

func (t *table) unlink(p *process) {
	t.byRank[p.rank].remove(p)
	t.size--
	if t.last == p {
		t.last = nil
	}
	if slot := t.slot(p.pid); *slot == p {
		*slot = nil
	}
}
