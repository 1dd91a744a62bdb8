package stream

import "github.com/fluentbitklog/fluent-bit-klog/parser/election"

// unsaved is what has changed since the last call of Changes.
type unsaved struct {
	isKept    bool
	processes []*Process
	forgotten []savedStream
}

func (u *unsaved) add(p *Process) {
	if u.isKept && !p.isUnsaved {
		p.isUnsaved, u.processes = true, append(u.processes, p)
	}
}

func (u *unsaved) forget(p *Process) {
	if u.isKept && p.election != nil {
		saved := p.stream.saved()
		saved.Forget = []int64{p.pid}
		u.forgotten = append(u.forgotten, saved)
	}
}

// HasChanges reports whether there is anything new to save.
func (t *Table) HasChanges() bool {
	return len(t.unsaved.processes)+len(t.unsaved.forgotten)+len(t.leases.unsaved) > 0
}

// Changes is one chunk's line of the state file.
type Changes struct {
	Line     *Saved // nil if nothing fits
	Complete bool   // if not, the rest is left to the next Snapshot
	Urgency  int    // of the most urgent change
}

// Changes returns what is new since the last call. Of room bytes for such lines, the file has used some.
func (t *Table) Changes(used, room int) Changes {
	changes, line := Changes{Complete: true}, new(Saved)
	fits := func(bytes, urgency int) bool {
		changes.Urgency = max(changes.Urgency, urgency)
		if used+bytes > room*(3+urgency)/(3+maxUrgency) {
			changes.Complete = false
			return false
		}
		used += bytes
		return true
	}
	for _, saved := range t.unsaved.forgotten {
		if fits(entryBytes+len(saved.Key), 0) {
			line.Streams = append(line.Streams, saved)
		}
	}
	for _, p := range t.unsaved.processes {
		if p.isUnsaved = false; p.election != nil && fits(p.bytes, p.urgency()) {
			saved := p.stream.saved()
			saved.Processes = []savedProcess{p.saved()}
			line.Streams = append(line.Streams, saved)
		}
	}
	for _, l := range t.leases.unsaved {
		if l.isUnsaved = false; fits(entryBytes+len(l.lease), urgencyOf(l.namespace, len(l.lastLosses) > 0)) {
			line.Leases = append(line.Leases, l.saved())
		}
	}
	t.leases.unsaved = nil
	if t.unsaved = (unsaved{isKept: true}); line.Streams != nil || line.Leases != nil {
		changes.Line = line
	}
	return changes
}

const maxUrgency = 3

// urgencyOf gives the node's own changes, and then the ends of terms, room in the
// state file and time to write it that a flood of other changes cannot take.
func urgencyOf(namespace string, termEnded bool) (urgency int) {
	if isNode(namespace) {
		urgency += 2
	}
	if termEnded {
		urgency++
	}
	return urgency
}

func (p *Process) urgency() int {
	termEnded := false
	for _, state := range p.election.Leases() {
		termEnded = termEnded || state == election.Lost || state == election.Stopped
	}
	return urgencyOf(p.namespace, termEnded)
}
