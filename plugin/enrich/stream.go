package enrich

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
)

const (
	// noPID stands for the pid of a stream that has had no text header.
	noPID = -1
	// maxStreamKeyBytes is the length beyond which a key is kept as its hash.
	maxStreamKeyBytes = 512
)

// stream is the records of one tag that agree in stream_keys.
type stream struct {
	key        string
	pid        int64         // of the latest header
	zoneOffset time.Duration // the last found, for time_zone auto
	processes  map[int64]*process
	open       [2]*openEntry // for stderr and stdout

	formerly owner // set while the stream waits out a reload
}

// process is the records of a stream that share a pid. It fits two cache lines,
// which shows when thousands take turns.
type process struct {
	stream   *stream
	pid      int64
	election *election.Process // nil until it logs something of an election
	standing *standing         // of election; nil until this Enricher needs it

	// Times of its lines, in Unix microseconds.
	seenAt     int64
	changedAt  int64 // when election last changed
	restoredAt int64 // changedAt, as restored: older lines are being read again
	rereading  bool  // the last line was one of those

	rank         rank
	older, newer *process // in the table's queue for rank
	claims       []claim  // for the metrics; nil until worked out
	onlyClaim    [1]claim // room for the usual one
}

func newStream(key string) *stream {
	return &stream{key: key, pid: noPID, processes: make(map[int64]*process, 1)}
}

// sawHeader makes pid the stream's current process. The stream's first header
// names the process that has so far logged without one.
func (s *stream) sawHeader(pid int64) {
	if s.pid == noPID {
		if p := s.processes[noPID]; p != nil {
			delete(s.processes, noPID)
			p.pid, s.processes[pid] = pid, p
		}
	}
	s.pid = pid
}

func (s *stream) hasElection() bool {
	p := s.processes[s.pid]
	return p != nil && p.election != nil
}

// findStream returns the current record's stream, or nil if it is new.
func (e *Enricher) findStream() *stream {
	byTagAlone := e.record.streamKeys == 0
	if s := e.tagStream; byTagAlone && s != nil {
		return s
	}
	e.buildStreamKey()
	s := e.streams.find(e.streamKey)
	if s == nil {
		s = e.inherit(e.streamKey)
	}
	if byTagAlone {
		e.tagStream = s
	}
	return s
}

// findOrAddStream must be followed by the use of one of the stream's processes.
func (e *Enricher) findOrAddStream() *stream {
	if s := e.findStream(); s != nil {
		return s
	}
	s := newStream(string(e.streamKey))
	e.streams.add(s)
	return s
}

// buildStreamKey joins the tag and the values of stream_keys. Each value has
// its position and length before it, so that different streams cannot agree.
// State files hold these keys.
func (e *Enricher) buildStreamKey() {
	key := e.streamKey[:0]
	key = append(key, e.tag...)
	for i, path := range e.options.streamKeys {
		if e.record.streamKeys&(1<<i) == 0 {
			continue
		}
		value := e.events.Value(e.record.streamRoots[i])
		for _, name := range path[1:] {
			value = value.Get(name)
		}
		if value == nil {
			continue
		}
		text, isText := value.Text()
		if !isText {
			var scratch [32]byte
			text = value.AppendJSON(scratch[:0]) // the same for every width of a number
		}
		key = append(binary.AppendUvarint(append(key, 0, byte(i)), uint64(len(text))), text...)
	}
	if len(key) > maxStreamKeyBytes {
		sum := sha256.Sum256(key)
		key = append(key[:0], sum[:]...)
	}
	e.streamKey = key
}

// inOrder returns the stream's processes, the longest silent first.
func (s *stream) inOrder() []*process {
	return slices.SortedFunc(maps.Values(s.processes), func(a, b *process) int {
		return cmp.Or(cmp.Compare(a.seenAt, b.seenAt), cmp.Compare(a.pid, b.pid))
	})
}
