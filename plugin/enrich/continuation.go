package enrich

import (
	"hash/maphash"

	"github.com/fluentbitklog/fluent-bit-klog/parser"
	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
)

// maxBufferedBytes bounds the text kept for the open blocks of all streams.
const maxBufferedBytes = 8 << 20

// openEntry is an entry that more lines may follow, with what those lines get.
type openEntry struct {
	follower parser.Follower
	pid      int64
	time     int64
	status   election.Status
	tagCount *int32
	buffered int // as counted in openEntries
}

// openEntries keeps account of the open entries of all streams.
type openEntries struct {
	// tagCounts counts them by the hash of their tag. Where it is zero, a
	// record that is not klog need not even look up its stream.
	tagCounts [1024]int32
	tagCount  *int32 // for the chunk at hand

	buffering map[*openEntry]struct{}
	buffered  int
	spare     *openEntry // the last closed, to use again
}

var tagSeed = maphash.MakeSeed()

func (o *openEntries) selectTag(tag []byte) {
	o.tagCount = &o.tagCounts[maphash.Bytes(tagSeed, tag)%uint64(len(o.tagCounts))]
}

func (o *openEntries) anyUnderTag() bool { return *o.tagCount > 0 }

func (s *stream) openSlot(stdout bool) **openEntry {
	if stdout {
		return &s.open[1]
	}
	return &s.open[0]
}

// begin follows the entry just found, in an empty slot.
func (o *openEntries) begin(slot **openEntry, pid int64, found *finding, text []byte) {
	if o.spare == nil {
		o.spare = new(openEntry)
	}
	open := o.spare
	if open.follower.Begin(found.entry, text); !open.follower.Open() {
		return
	}
	*slot, o.spare = open, nil
	open.pid, open.time, open.status = pid, found.time, election.Status{}
	if status := found.status; status != nil {
		open.status = election.Status{State: status.State, Lease: status.Lease, Leases: status.Leases, Held: status.Held}
	}
	open.tagCount = o.tagCount
	*open.tagCount++
	o.account(open)
}

// continued returns the entry that text continues, or nil. The result lasts
// until the next record.
func (o *openEntries) continued(s *stream, stdout bool, text []byte) *openEntry {
	slot := s.openSlot(stdout)
	open := *slot
	if open == nil {
		return nil
	}
	continues := open.follower.Continues(text)
	if open.follower.Open() {
		o.account(open)
	} else {
		o.close(slot)
	}
	if !continues {
		return nil
	}
	return open
}

// abandon closes what a stream has open.
func (o *openEntries) abandon(s *stream) {
	for i := range s.open {
		if s.open[i] != nil {
			o.close(&s.open[i])
		}
	}
}

func (o *openEntries) close(slot **openEntry) {
	open := *slot
	*open.tagCount--
	o.forget(open)
	*slot, o.spare = nil, open
}

// account counts open's buffer. Over the bound it discards those of all other
// entries, which are most likely blocks that will never be closed.
func (o *openEntries) account(open *openEntry) {
	size := open.follower.Buffered()
	if size == open.buffered {
		return
	}
	o.forget(open)
	if o.buffered+size > maxBufferedBytes {
		for other := range o.buffering {
			other.follower.Discard()
			o.forget(other)
		}
	}
	if o.buffering == nil {
		o.buffering = make(map[*openEntry]struct{})
	}
	o.buffering[open] = struct{}{}
	open.buffered, o.buffered = size, o.buffered+size
}

func (o *openEntries) forget(open *openEntry) {
	delete(o.buffering, open)
	open.buffered, o.buffered = 0, o.buffered-open.buffered
}
