package enrich

import (
	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
	"github.com/fluentbitklog/fluent-bit-klog/plugin/event"
)

// standing is the status that a process's ordinary records get. It never
// changes, so processes can share one.
type standing struct {
	isEncoded bool
	fields    event.Block // if isEncoded
	election.Status
}

// maxSharedStandings bounds the standings kept for sharing.
const maxSharedStandings = 512

type standingKey struct {
	state        election.State
	lease        string
	leases, held int
}

// standingOf returns a process's present standing, ready to write.
func (w *writer) standingOf(process *election.Process) *standing {
	status := process.Status()
	key := standingKey{status.State, status.Lease, status.Leases, status.Held}
	if s := w.standings[key]; s != nil {
		return s
	}
	if len(w.standings) == maxSharedStandings {
		clear(w.standings)
	}
	var buffer [event.RoomBytes]byte
	encoded, written := w.appendStatus(buffer[:0], &status)
	s := &standing{Status: status}
	s.isEncoded = s.fields.Set(encoded, written.count())
	w.standings[key] = s
	return s
}
