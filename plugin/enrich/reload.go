package enrich

import "sync"

// A hot reload closes every instance and starts new ones, but the library stays
// loaded. Instances have no lasting identity: their names shift when the
// configuration changes. So streams wait in the estate, and each goes to the
// first instance that sees one of its records.

// estate holds the streams of closed Enrichers. Instances with different
// prefixes may see the same records, so each prefix has its own table.
var estate = struct {
	sync.Mutex
	byPrefix map[string]*table
}{byPrefix: make(map[string]*table)}

// owner describes the Enricher that left a stream.
type owner struct {
	instance  string
	stateFile string
}

func (e *Enricher) asOwner() owner {
	o := owner{instance: e.options.Instance}
	if e.file != nil {
		o.stateFile = e.file.Path()
	}
	return o
}

// bequeath moves the processes that have election state to the estate.
func (e *Enricher) bequeath() {
	estate.Lock()
	defer estate.Unlock()
	left := estate.byPrefix[e.options.prefix]
	if left == nil {
		left = newTable(0, func(*process) {})
		estate.byPrefix[e.options.prefix] = left
	}
	for _, s := range e.streams.inOrder() {
		e.streams.remove(s)
		e.open.abandon(s)
		for pid, p := range s.processes {
			if p.restoredAt, p.claims, p.standing = p.changedAt, nil, nil; p.election == nil {
				delete(s.processes, pid)
			}
		}
		if len(s.processes) > 0 {
			s.formerly = e.asOwner()
			left.add(s)
		}
	}
	// Several instances may leave their streams, but unclaimed ones must not pile up.
	const instancesAllowedFor = 4
	left.limit = max(left.limit, instancesAllowedFor*e.options.maxStreams)
	left.trim(nil)
}

// inherit takes a stream from the estate, and returns nil if it is not there.
func (e *Enricher) inherit(key []byte) *stream {
	if e.options.leader == leaderOff {
		return nil
	}
	estate.Lock()
	defer estate.Unlock()
	left := estate.byPrefix[e.options.prefix]
	if left == nil {
		return nil
	}
	s := left.find(key)
	if s != nil {
		left.remove(s)
		e.streams.add(s)
		e.unsaved = true
	}
	return s
}

// inheritStateFile takes the streams that were saved to e's state file. They are
// at least as new as the file, whose last write may have failed.
func (e *Enricher) inheritStateFile() {
	estate.Lock()
	defer estate.Unlock()
	if left := estate.byPrefix[e.options.prefix]; left != nil {
		for _, s := range left.inOrder() {
			if s.formerly.stateFile == e.file.Path() || e.streams.streams[s.key] != nil {
				left.remove(s)
				e.streams.add(s)
			}
		}
	}
}

// announceInherited gives the leases known at start-up their metrics now. A
// quiet leader's next line may be its loss, which must find a counter at 0.
func (e *Enricher) announceInherited() {
	estate.Lock()
	defer estate.Unlock()
	if left := estate.byPrefix[e.options.prefix]; left != nil {
		for p := range left.all() {
			for name := range p.election.Leases() {
				e.stats.lease(name)
			}
			if p.stream.formerly.instance == e.options.Instance {
				e.stats.restored(p)
			}
		}
	}
	for p := range e.streams.all() {
		e.stats.restored(p)
	}
	e.stats.settle(e.streams.size)
}
