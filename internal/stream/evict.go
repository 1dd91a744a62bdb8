package stream

import "github.com/fluentbitklog/fluent-bit-klog/parser/election"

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

// trim evicts down to the limits, and spares current, which may be nil.
func (c *cache) trim(current *Process) {
	c.mustTrim = false
	for current != nil && !isNode(current.namespace) && current.tenant.bytes*parts > c.maxBytes {
		if !c.evict(current.tenant.leastWanted(current), resourceState) {
			break
		}
	}
	for c.bytes > c.maxBytes {
		t := c.payer(c.maxBytes, func(t *tenant) int { return t.bytes })
		if t == nil || !c.evict(t.leastWanted(current), resourceState) {
			break
		}
	}
	for c.size > c.maxSize {
		t := c.payer(c.maxSize, func(t *tenant) int {
			if current != nil && t == current.tenant {
				return t.size - 1
			}
			return t.size
		})
		if c.mustTrim = t == nil; t == nil || !c.evict(c.surplus(t, current), resourceProcesses) {
			break
		}
	}
}

func (c *cache) payer(total int, usedBy func(*tenant) int) *tenant {
	name, found := payer(func(yield func(string, int) bool) {
		for name, t := range c.tenants {
			if !yield(name, usedBy(t)) {
				return
			}
		}
	}, total)
	if !found {
		return nil
	}
	return c.tenants[name]
}

// surplus returns a process for which the other namespaces leave t no room, the
// lowest rank first. Each lower rank keeps a tenth of the room even where higher
// ranks have taken all of it: killed leaders never leave, and must not starve the living.
func (c *cache) surplus(t *tenant, current *Process) *Process {
	room, remaining := c.maxSize-(c.size-t.size), t.size
	for r := range rankCount {
		peers := &t.byRank[r]
		if remaining > room && peers.size > max(room/10, 0) {
			if peers.oldest != current {
				return peers.oldest
			}
			c.mustTrim = true
		}
		remaining -= peers.size
	}
	return nil
}

// leastWanted returns the oldest of the lowest rank that has over a tenth of t's processes.
func (t *tenant) leastWanted(current *Process) *Process {
	for r := range rankCount {
		if peers := &t.byRank[r]; peers.size > t.size/10 && peers.oldest != current {
			return peers.oldest
		}
	}
	return nil
}

// evict reports false if p is nil.
func (c *cache) evict(p *Process, lacking resource) bool {
	if p == nil {
		return false
	}
	c.unlink(p)
	s := p.stream
	if delete(s.processes, p.pid); len(s.processes) == 0 {
		delete(c.streams, s.key)
	}
	c.evicted(p, lacking)
	return true
}
