package stream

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

func rankOf(p *Process) rank {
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

// cache holds streams and their processes, up to a limit on processes.
// A stream goes with its last process.
type cache struct {
	streams map[string]*Stream
	byRank  [rankCount]queue
	size    int
	limit   int
	evicted func(*Process)
	last    *Process // the last used, which the next record most likely needs
}

func newCache(limit int, evicted func(*Process)) *cache {
	return &cache{streams: make(map[string]*Stream), limit: limit, evicted: evicted}
}

func (c *cache) find(key []byte) *Stream {
	if c.last != nil && c.last.stream.key == string(key) {
		return c.last.stream
	}
	return c.streams[string(key)]
}

// add takes in a stream with the processes that it has, in place of any with its key.
func (c *cache) add(s *Stream) {
	if older := c.streams[s.key]; older != nil {
		c.remove(older)
	}
	c.streams[s.key] = s
	for _, p := range s.inOrder() {
		c.link(p)
	}
}

// remove gives up a stream with its processes.
func (c *cache) remove(s *Stream) {
	delete(c.streams, s.key)
	for _, p := range s.processes {
		c.unlink(p)
	}
}

// use returns a stream's process, which it adds if need be.
func (c *cache) use(s *Stream, pid int64) *Process {
	if p := c.last; p != nil && p.stream == s && p.pid == pid {
		return p
	}
	p := s.processes[pid]
	if p == nil {
		p = &Process{stream: s, pid: pid}
		s.processes[pid] = p
		c.link(p)
	} else {
		peers := &c.byRank[p.rank]
		peers.remove(p)
		peers.add(p)
	}
	c.last = p
	c.trim(p)
	return p
}

// rerank must follow a change in p's election state.
func (c *cache) rerank(p *Process) {
	if rankOf(p) != p.rank {
		c.unlink(p)
		c.link(p)
		c.trim(p)
	}
}

// trim evicts down to the limit, the lowest rank first, and spares current.
// Each lower rank keeps a tenth of the limit even where higher ranks have taken
// all of it: killed leaders never leave, and must not starve the living.
func (c *cache) trim(current *Process) {
	if c.size <= c.limit {
		return
	}
	outranked := 0 // processes of the ranks already trimmed
	for r := range rankCount {
		peers := &c.byRank[r]
		for c.size-outranked > c.limit && peers.size > c.limit/10 && peers.oldest != current {
			c.evict(peers.oldest)
		}
		outranked += peers.size
	}
}

func (c *cache) evict(p *Process) {
	c.unlink(p)
	s := p.stream
	if delete(s.processes, p.pid); len(s.processes) == 0 {
		delete(c.streams, s.key)
	}
	c.evicted(p)
}

// all yields the processes, the least wanted first.
func (c *cache) all() iter.Seq[*Process] {
	return func(yield func(*Process) bool) {
		for r := range rankCount {
			for p := c.byRank[r].oldest; p != nil; p = p.newer {
				if !yield(p) {
					return
				}
			}
		}
	}
}

// inOrder returns the streams, by their least wanted process.
func (c *cache) inOrder() []*Stream {
	streams := make([]*Stream, 0, len(c.streams))
	listed := make(map[*Stream]bool, len(c.streams))
	for p := range c.all() {
		if !listed[p.stream] {
			listed[p.stream], streams = true, append(streams, p.stream)
		}
	}
	return streams
}

func (c *cache) link(p *Process) {
	p.rank = rankOf(p)
	c.byRank[p.rank].add(p)
	c.size++
}

func (c *cache) unlink(p *Process) {
	c.byRank[p.rank].remove(p)
	c.size--
	if c.last == p {
		c.last = nil
	}
}
