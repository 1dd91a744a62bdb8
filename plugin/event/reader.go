// Package event reads and writes Fluent Bit's log events in place. Decoding
// them into maps and encoding them again costs five times the whole filter.
package event

import (
	"encoding/binary"
	"fmt"
	"time"
)

const (
	// Events with these seconds mark the start and the end of a group.
	groupStart = 0xFFFFFFFF
	groupEnd   = 0xFFFFFFFE

	// latestSecond is a little before the year 10000.
	latestSecond = 253402000000
	// maxKeptMembers is the longest list of members that outlives a chunk.
	maxKeptMembers = 1024
)

// Member locates one key and value of a record.
type Member struct {
	start, key, value, end int // key equals value if the key is no string
}

// read locates the member at data[i] and returns its end, or -1.
func (m *Member) read(data []byte, i int) int {
	m.start = i
	if i < len(data) && data[i]&0xe0 == codeFixStr {
		m.key, m.value = i+1, i+1+int(data[i]&0x1f)
	} else if f, size, next := head(data, i); f == str {
		m.key, m.value = next, next+size
	} else if m.value = skip(data, i); m.value >= 0 {
		m.key = m.value
	} else {
		return -1
	}
	m.end = skip(data, m.value)
	return m.end
}

// Reader steps through a chunk: a run of [[time, metadata], record], or of the
// older [time, record].
type Reader struct {
	// Members are those of the current record. A group marker has none.
	Members []Member

	chunk              []byte
	start, end         int // of the current event
	timeStart, timeEnd int
	record             int // where its record starts
	damaged            bool
}

// Reset starts on a chunk. Reset(nil) lets go of the last one.
func (r *Reader) Reset(chunk []byte) {
	members := r.Members[:0]
	if cap(members) > maxKeptMembers {
		members = nil
	}
	*r = Reader{Members: members, chunk: chunk}
}

// Next moves to the next event. It reports false at the end and at damage.
func (r *Reader) Next() bool {
	if r.end == len(r.chunk) || r.damaged {
		return false
	}
	r.start, r.Members = r.end, r.Members[:0]
	r.damaged = !r.readHeader() || !r.readRecord()
	return !r.damaged
}

// Err returns the damage that stopped Next, if any.
func (r *Reader) Err() error {
	if !r.damaged {
		return nil
	}
	return fmt.Errorf("no valid log event at byte %d of %d", r.start, len(r.chunk))
}

func (r *Reader) readHeader() bool {
	data := r.chunk
	f, count, i := head(data, r.start)
	if f != array || count != 2 {
		return false
	}
	f, count, next := head(data, i)
	hasMetadata := f == array
	if hasMetadata {
		if i = next; count != 2 {
			return false
		}
	}
	r.timeStart, r.timeEnd = i, timeEnd(data, i)
	if r.record = r.timeEnd; hasMetadata && r.record >= 0 {
		r.record = skip(data, r.record)
	}
	return r.record >= 0
}

// timeEnd returns the index after the time at data[i], or -1 if it is none.
func timeEnd(data []byte, i int) int {
	switch f, size, next := head(data, i); {
	case f == ext && size == 8 && next+9 <= len(data) && data[next] == 0:
		return next + 9
	case (f == unsigned || f == signed || f == float) && next+size <= len(data):
		return next + size
	}
	return -1
}

func (r *Reader) readRecord() bool {
	f, count, i := head(r.chunk, r.record)
	if f != mapping || r.groupChange() != 0 {
		r.end = skip(r.chunk, r.record)
		return r.end >= 0
	}
	for range count {
		r.Members = append(r.Members, Member{})
		if i = r.Members[len(r.Members)-1].read(r.chunk, i); i < 0 {
			return false
		}
	}
	r.end = i
	return true
}

// groupChange returns 1 at the start of a group, -1 at its end, and else 0.
func (r *Reader) groupChange() int {
	seconds, _, ok := r.extensionTime()
	if !ok {
		n, _ := Value(r.chunk[r.timeStart:r.timeEnd]).Number()
		if n >= -2 && n <= groupStart {
			seconds = uint32(int64(n))
		}
	}
	switch seconds {
	case groupStart:
		return 1
	case groupEnd:
		return -1
	}
	return 0
}

func (r *Reader) extensionTime() (seconds, nanoseconds uint32, ok bool) {
	if layouts[r.chunk[r.timeStart]].family != ext {
		return 0, 0, false
	}
	both := binary.BigEndian.Uint64(r.chunk[r.timeEnd-8:])
	return uint32(both >> 32), uint32(both), true
}

// Time returns the event's time, brought within the years 1970 to 9999.
func (r *Reader) Time() time.Time {
	if seconds, nanoseconds, ok := r.extensionTime(); ok {
		return time.Unix(int64(seconds), int64(nanoseconds))
	}
	n, _ := Value(r.chunk[r.timeStart:r.timeEnd]).Number()
	if n > 0 {
		return time.UnixMicro(int64(min(n, latestSecond)*1e6 + 0.5))
	}
	return time.Unix(0, 0) // also for NaN
}

// Span returns the current event's place in the chunk.
func (r *Reader) Span() (start, end int) { return r.start, r.end }

// Key returns a member's key, which is empty if it is not a string.
func (r *Reader) Key(m *Member) []byte { return r.chunk[m.key:m.value] }

// Value returns a member's value.
func (r *Reader) Value(m *Member) Value { return r.chunk[m.value:m.end] }

// Split cuts a chunk, between events and outside groups, into pieces that pass
// size by less than one event or group. Damage stays in the last piece.
func Split(chunk []byte, size int) (pieces [][]byte) {
	var r Reader
	start, depth := 0, 0
	for r.Reset(chunk); r.Next(); {
		if depth += r.groupChange(); depth <= 0 && r.end-start >= size {
			pieces, start = append(pieces, chunk[start:r.end]), r.end
		}
	}
	if start < len(chunk) {
		pieces = append(pieces, chunk[start:])
	}
	return pieces
}
