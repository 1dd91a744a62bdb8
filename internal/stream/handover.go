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
	// timestamps are the gauges of the instance that had a name before.
	timestamps map[string][]savedLease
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
		l.byPrefix, l.timestamps = make(map[string]*cache), make(map[string][]savedLease)
	}
	if l.byPrefix[l.owner.Prefix] == nil {
		l.byPrefix[l.owner.Prefix] = newCache(0, func(*Process, resource) {})
	}
	return l.byPrefix[l.owner.Prefix]
}

// Resume starts t from what a state file held, which may be nil, and from a Handover.
// The streams there are at least as new as the file, whose last write may have failed.
func (t *Table) Resume(file *Restored, handover *Handover, owner Owner) {
	var timestamps []savedLease
	if file != nil {
		timestamps = file.leases
		for _, s := range file.streams {
			t.cache.add(s)
		}
	}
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
	for p := range t.cache.all() {
		t.leases.restored(p)
	}
	for p := range waiting.all() {
		if t.leases.changed(p); p.stream.leftBy.Instance == owner.Instance {
			t.leases.spoke(p)
		}
		p.gauges = nil // p may yet go to another Table
	}
	t.leases.restoreTimestamps(append(timestamps, handover.timestamps[owner.Instance]...))
	delete(handover.timestamps, owner.Instance)
	for p := range t.cache.all() {
		if p.stream.hasOldKey {
			t.leases.recallTerms(p)
		}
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
		for _, p := range s.processes {
			t.unsaved.add(p)
		}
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
		t.waiters.abandon(s)
		for pid, p := range s.processes {
			if p.restoredAt, p.gauges, p.isUnsaved, p.hasProgram = p.changedAt, nil, false, false; p.election == nil {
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
	waiting.setLimit(max(waiting.maxSize, instancesAllowedFor*t.config.MaxProcesses))
	waiting.trim(nil)
	t.handover.timestamps[t.handover.owner.Instance] = t.leases.savedTimestamps()
}
