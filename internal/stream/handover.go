package stream

import "sync"

// Handover keeps election state over a hot reload, which closes every instance
// and starts new ones while the library stays loaded. Instances have no lasting
// identity: their names shift when the configuration changes. So each stream
// goes to the first instance that sees one of its records.
// The zero value is ready to use, from any goroutine.
type Handover struct {
	mu sync.Mutex
	// Instances with different prefixes may see the same records, so each has its own.
	byPrefix map[string]*cache
}

// Owner describes the instance that a Table belongs to.
type Owner struct {
	Instance  string
	Prefix    string
	StateFile string
}

// handoverLink is where a Table takes streams from and leaves them. It may be zero.
type handoverLink struct {
	*Handover
	owner Owner
}

// lock returns the streams that wait for the owner's prefix.
func (l handoverLink) lock() *cache {
	l.mu.Lock()
	if l.byPrefix == nil {
		l.byPrefix = make(map[string]*cache)
	}
	if l.byPrefix[l.owner.Prefix] == nil {
		l.byPrefix[l.owner.Prefix] = newCache(0, func(*Process) {})
	}
	return l.byPrefix[l.owner.Prefix]
}

// Resume links t to a Handover, after any Restore. It takes the streams that were
// saved to the owner's state file, since the file's last write may have failed.
func (t *Table) Resume(handover *Handover, owner Owner) {
	t.handover = handoverLink{handover, owner}
	waiting := t.handover.lock()
	defer handover.mu.Unlock()
	for _, s := range waiting.inOrder() {
		if owner.StateFile != "" && s.leftBy.StateFile == owner.StateFile || t.cache.streams[s.key] != nil {
			waiting.remove(s)
			t.cache.add(s)
		}
	}
	t.cache.trim(nil)

	// A quiet leader's next line may be its loss, which must find a counter at 0.
	for p := range waiting.all() {
		for name := range p.election.Leases() {
			t.leases.lease(name)
		}
		if p.stream.leftBy.Instance == owner.Instance {
			t.leases.restored(p)
		}
	}
	for p := range t.cache.all() {
		t.leases.restored(p)
	}
}

// takeOver takes a stream from the Handover, and returns nil if it is not there.
func (t *Table) takeOver(key []byte) *Stream {
	if t.handover.Handover == nil {
		return nil
	}
	waiting := t.handover.lock()
	defer t.handover.mu.Unlock()
	s := waiting.find(key)
	if s != nil {
		waiting.remove(s)
		t.cache.add(s)
		t.unsaved = true
	}
	return s
}

// HandOver moves the processes that have election state to the Handover, if t has one.
func (t *Table) HandOver() {
	if t.handover.Handover == nil {
		return
	}
	waiting := t.handover.lock()
	defer t.handover.mu.Unlock()
	for _, s := range t.cache.inOrder() {
		t.cache.remove(s)
		t.open.abandon(s)
		for pid, p := range s.processes {
			if p.restoredAt, p.gauges = p.changedAt, nil; p.election == nil {
				delete(s.processes, pid)
			}
		}
		if len(s.processes) > 0 {
			s.leftBy = t.handover.owner
			waiting.add(s)
		}
	}
	// Several instances may leave their streams, but unclaimed ones must not pile up.
	const instancesAllowedFor = 4
	waiting.limit = max(waiting.limit, instancesAllowedFor*t.config.MaxProcesses)
	waiting.trim(nil)
}
