package stream

import (
	"iter"
	"maps"
	"slices"
)

// cache holds streams and their processes, up to limits on the processes and on
// the bytes of their election state. A stream goes with its last process.
type cache struct {
	streams map[string]*Stream
	tenants map[string]*tenant
	last    *Process // the last used

	size, maxSize   int
	bytes, maxBytes int
	mustTrim        bool // a process was spared only because it was in use
	evicted         func(p *Process, lacking resource)
}

// tenant is the processes of one namespace.
type tenant struct {
	byRank      [rankCount]queue
	size, bytes int
}

func newCache(maxSize int, evicted func(*Process, resource)) *cache {
	c := &cache{streams: make(map[string]*Stream), tenants: make(map[string]*tenant), evicted: evicted}
	c.setLimit(maxSize)
	return c
}

func (c *cache) setLimit(maxSize int) {
	c.maxSize, c.maxBytes = maxSize, max(minStateBytes, maxSize*stateBytesPerProcess)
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

// use returns a stream's process, or nil if it is new.
func (c *cache) use(s *Stream, pid int64) *Process {
	p := s.processes[pid]
	if p == nil {
		return nil
	}
	peers := &p.tenant.byRank[p.rank]
	peers.remove(p)
	peers.add(p)
	if c.last = p; c.mustTrim {
		c.trim(p)
	}
	return p
}

// recharge must follow a change in the election state or the namespace of the process in use.
func (c *cache) recharge(p *Process) {
	if p.tenant != nil {
		c.unlink(p)
	}
	c.link(p)
	c.last = p
	c.trim(p)
}

// all yields the processes, each namespace's least wanted first.
func (c *cache) all() iter.Seq[*Process] {
	return func(yield func(*Process) bool) {
		for _, name := range slices.Sorted(maps.Keys(c.tenants)) {
			for _, peers := range c.tenants[name].byRank {
				for p := peers.oldest; p != nil; p = p.newer {
					if !yield(p) {
						return
					}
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
	t := c.tenants[p.namespace]
	if t == nil {
		t = new(tenant)
		c.tenants[p.namespace] = t
	}
	p.tenant, p.rank, p.bytes = t, rankOf(p), p.savedBytes()
	t.byRank[p.rank].add(p)
	t.size, t.bytes = t.size+1, t.bytes+p.bytes
	c.size, c.bytes = c.size+1, c.bytes+p.bytes
}

func (c *cache) unlink(p *Process) {
	t := p.tenant
	t.byRank[p.rank].remove(p)
	t.size, t.bytes = t.size-1, t.bytes-p.bytes
	c.size, c.bytes = c.size-1, c.bytes-p.bytes
	if p.tenant = nil; t.size == 0 {
		delete(c.tenants, p.namespace)
	}
	if c.last == p {
		c.last = nil
	}
}
