package stream

import (
	"net/url"

	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
)

// stateVersion numbers the state file's format. Version 1 is one Saved. Version 2
// is lines of them: first the whole state, then the changes in each chunk since.
// Every later release must open the files that the tests keep.
const stateVersion = 2

// Saved is a line of the state file, to be written as JSON.
type Saved struct {
	Version int           `json:"version,omitempty"` // on the first line
	Streams []savedStream `json:"streams,omitzero"`
	Leases  []savedLease  `json:"leases,omitempty"`
}

type savedStream struct {
	Key         string         `json:"key"` // percent-encoded
	OldKey      bool           `json:"old_key,omitempty"`
	PID         int64          `json:"pid"`
	ZoneSeconds int64          `json:"zone_seconds,omitempty"`
	Processes   []savedProcess `json:"processes,omitempty"`
	Forget      []int64        `json:"forget,omitempty"` // pids
}

type savedProcess struct {
	PID       int64             `json:"pid"`
	Namespace *string           `json:"namespace,omitempty"` // absent if only guessed
	ChangedAt int64             `json:"changed_at"`
	SeenAt    int64             `json:"seen_at"`
	Doubt     doubt             `json:"doubt,omitzero"`
	Election  *election.Process `json:"election"`
}

// entryBytes is the room for the names and numbers of a savedStream and a savedProcess.
const entryBytes = 260

func (s *Stream) saved() savedStream {
	return savedStream{Key: url.QueryEscape(s.key), OldKey: s.hasOldKey, PID: s.pid, ZoneSeconds: s.zoneOffset / microsPerSecond}
}

func (p *Process) saved() savedProcess {
	saved := savedProcess{PID: p.pid, ChangedAt: p.changedAt, SeenAt: p.seenAt, Doubt: p.doubt, Election: p.election.Clone()}
	if !p.namespaceGuessed {
		saved.Namespace = new(p.namespace)
	}
	return saved
}

// savedBytes is what p takes in the state file, at most.
func (p *Process) savedBytes() int {
	if p.election == nil {
		return 0
	}
	s := p.stream
	if s.savedKeyBytes == 0 {
		s.savedKeyBytes = len(s.saved().Key)
	}
	return entryBytes + s.savedKeyBytes + len(p.namespace) + p.election.Size()
}

// Snapshot copies the whole state, so that encoding it holds up no chunk.
func (t *Table) Snapshot() *Saved {
	streams := []savedStream{}
	places := make(map[*Stream]int)
	for p := range t.cache.all() {
		if p.election == nil {
			continue
		}
		place, listed := places[p.stream]
		if !listed {
			place, places[p.stream] = len(streams), len(streams)
			streams = append(streams, p.stream.saved())
		}
		streams[place].Processes = append(streams[place].Processes, p.saved())
	}
	return &Saved{Version: stateVersion, Streams: streams, Leases: t.leases.savedTimestamps()}
}
