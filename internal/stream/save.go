package stream

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
)

// stateVersion numbers the state file's format. Every later release must open
// the files that the tests keep, unchanged or by migration.
const stateVersion = 1

// Saved is the contents of a state file, to be written as JSON.
type Saved struct {
	Version int           `json:"version"`
	Streams []savedStream `json:"streams"`
}

type savedStream struct {
	Key         string         `json:"key"` // percent-encoded
	PID         int64          `json:"pid"`
	ZoneSeconds int64          `json:"zone_seconds,omitempty"`
	Processes   []savedProcess `json:"processes"`
}

type savedProcess struct {
	PID       int64             `json:"pid"`
	ChangedAt int64             `json:"changed_at"`
	SeenAt    int64             `json:"seen_at"`
	Election  *election.Process `json:"election"`
}

// Snapshot copies the state, so that encoding it holds up no chunk.
func (t *Table) Snapshot() *Saved {
	streams := []savedStream{}
	places := make(map[*Stream]int)
	for p := range t.cache.all() {
		if p.election == nil {
			continue
		}
		s := p.stream
		place, listed := places[s]
		if !listed {
			place, places[s] = len(streams), len(streams)
			streams = append(streams, savedStream{Key: url.QueryEscape(s.key), PID: s.pid, ZoneSeconds: int64(s.zoneOffset / time.Second)})
		}
		streams[place].Processes = append(streams[place].Processes,
			savedProcess{PID: p.pid, ChangedAt: p.changedAt, SeenAt: p.seenAt, Election: p.election.Clone()})
	}
	return &Saved{Version: stateVersion, Streams: streams}
}

// Restore takes in all of a state file, or nothing.
func (t *Table) Restore(data []byte) error {
	var header struct{ Version int }
	if err := json.Unmarshal(data, &header); err != nil {
		return err
	}
	if header.Version != stateVersion {
		return fmt.Errorf("its format version is %d, and this release reads %d", header.Version, stateVersion)
	}
	var state Saved
	if err := json.Unmarshal(data, &state); err != nil {
		return err
	}

	restored := newCache(t.config.MaxProcesses, t.evicted)
	for _, saved := range state.Streams {
		s, err := saved.restore()
		if err != nil {
			return err
		}
		if restored.streams[s.key] != nil {
			return fmt.Errorf("stream %s is listed twice", saved.Key)
		}
		restored.add(s)
	}
	t.cache = restored
	return nil
}

func (saved savedStream) restore() (*Stream, error) {
	key, err := url.QueryUnescape(saved.Key)
	if err != nil {
		return nil, err
	}
	s := newStream(key)
	s.pid, s.zoneOffset = saved.PID, time.Duration(saved.ZoneSeconds)*time.Second
	if len(saved.Processes) == 0 || s.zoneOffset.Abs() > maxZoneOffset {
		return nil, errors.New("a stream has no process or an impossible zone")
	}
	for _, p := range saved.Processes {
		if p.Election == nil {
			return nil, errors.New("a process has no election state")
		}
		s.processes[p.PID] = &Process{stream: s, pid: p.PID, election: p.Election, seenAt: p.SeenAt, changedAt: p.ChangedAt, restoredAt: p.ChangedAt}
	}
	return s, nil
}
