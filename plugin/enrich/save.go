package enrich

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
	"github.com/fluentbitklog/fluent-bit-klog/plugin/statefile"
)

// stateVersion numbers the state file's format. Every later release must open
// the files in testdata/, unchanged or by migration.
const stateVersion = 1

type savedState struct {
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

func (e *Enricher) openStateFile(warn func(string)) error {
	file, err := statefile.Open(e.options.stateFile, func(message string) {
		e.mu.Lock()
		e.stats.stateTrouble.Inc()
		e.mu.Unlock()
		warn(message)
	})
	if err != nil {
		return err
	}
	if err := file.Load(e.decodeState); err != nil {
		file.Close()
		return err
	}
	e.file = file
	e.inheritStateFile()
	e.streams.trim(nil)
	file.Start(e.encodeState)
	file.Save() // so that the file is there, and a full disk is reported at once
	return nil
}

func (e *Enricher) encodeState() ([]byte, error) {
	return json.Marshal(savedState{Version: stateVersion, Streams: e.snapshot()})
}

// snapshot copies the state, so that encoding it holds up no chunk.
func (e *Enricher) snapshot() []savedStream {
	e.mu.Lock()
	defer e.mu.Unlock()
	streams := []savedStream{}
	places := make(map[*stream]int)
	for p := range e.streams.all() {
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
	return streams
}

// decodeState takes in all of a state file, or nothing.
func (e *Enricher) decodeState(data []byte) error {
	var header struct{ Version int }
	if err := json.Unmarshal(data, &header); err != nil {
		return err
	}
	if header.Version != stateVersion {
		return fmt.Errorf("its format version is %d, and this release reads %d", header.Version, stateVersion)
	}
	var state savedState
	if err := json.Unmarshal(data, &state); err != nil {
		return err
	}

	restored := newTable(e.options.maxStreams, e.evicted)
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
	e.streams = restored
	return nil
}

func (saved savedStream) restore() (*stream, error) {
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
		s.processes[p.PID] = &process{stream: s, pid: p.PID, election: p.Election, seenAt: p.SeenAt, changedAt: p.ChangedAt, restoredAt: p.ChangedAt}
	}
	return s, nil
}
