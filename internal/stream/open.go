package stream

import (
	"hash/maphash"
	"maps"

	"github.com/fluentbitklog/fluent-bit-klog/parser"
	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
)

// OpenEntry is an entry that more lines may follow, with what those lines get.
type OpenEntry struct {
	Follower parser.Follower
	PID      int64
	Time     int64
	Status   election.Status

	namespace string
	tagCount  *int32
	buffered  int // as counted in openEntries
}

// openEntries keeps account of the open entries of all streams.
type openEntries struct {
	budget *budget
	count  int
	// tagCounts counts them by the hash of their tag.
	tagCounts [1024]int32

	buffering   map[*OpenEntry]struct{}
	buffered    int
	byNamespace map[string]int // of buffered
	spare       *OpenEntry     // the last closed, to use again
}

var tagSeed = maphash.MakeSeed()

func (o *openEntries) countOf(tag []byte) *int32 {
	return &o.tagCounts[maphash.Bytes(tagSeed, tag)%uint64(len(o.tagCounts))]
}

// MayHaveOpenEntry is false for most tags. A line that is not klog then need not even look up its stream.
func (t *Table) MayHaveOpenEntry(tag []byte) bool {
	return t.open.count > 0 && *t.open.countOf(tag) > 0
}

func (s *Stream) openSlot(stdout bool) **OpenEntry {
	if stdout {
		return &s.open[1]
	}
	return &s.open[0]
}

// EndEntry ends the entry that is open on one of a stream's outputs, if any.
func (t *Table) EndEntry(s *Stream, stdout bool) {
	if slot := s.openSlot(stdout); *slot != nil {
		t.open.close(slot)
	}
}

// BeginEntry follows an entry just read from text, after EndEntry. It returns
// nil if no line can continue it, and otherwise leaves Time and Status to the caller.
func (t *Table) BeginEntry(p *Process, stdout bool, tag []byte, entry *parser.Entry, text []byte) *OpenEntry {
	o, s := &t.open, p.stream
	if o.spare == nil {
		o.spare = new(OpenEntry)
	}
	open := o.spare
	if open.Follower.Begin(entry, text); !open.Follower.Open() {
		return nil
	}
	*s.openSlot(stdout), o.spare = open, nil
	open.PID, open.Status, open.namespace, open.tagCount = p.pid, election.Status{}, p.namespace, o.countOf(tag)
	*open.tagCount++
	o.count++
	o.account(open)
	return open
}

// ContinueEntry returns the entry that text continues, or nil. The result lasts until the next record.
func (t *Table) ContinueEntry(s *Stream, stdout bool, text []byte) *OpenEntry {
	slot := s.openSlot(stdout)
	open := *slot
	if open == nil {
		return nil
	}
	continues := open.Follower.Continues(text)
	if open.Follower.Open() {
		t.open.account(open)
	} else {
		t.open.close(slot)
	}
	if !continues {
		return nil
	}
	return open
}

// abandon closes what a stream has open.
func (o *openEntries) abandon(s *Stream) {
	for i := range s.open {
		if s.open[i] != nil {
			o.close(&s.open[i])
		}
	}
}

func (o *openEntries) close(slot **OpenEntry) {
	open := *slot
	*open.tagCount--
	o.count--
	o.forget(open)
	*slot, o.spare = nil, open
}

// account counts open's buffer, and keeps all buffers within their bound.
func (o *openEntries) account(open *OpenEntry) {
	size := open.Follower.Buffered()
	if size == open.buffered {
		return
	}
	if o.forget(open); size == 0 {
		return
	}
	if o.buffering == nil {
		o.buffering, o.byNamespace = make(map[*OpenEntry]struct{}), make(map[string]int)
	}
	o.buffering[open] = struct{}{}
	open.buffered, o.buffered = size, o.buffered+size
	o.byNamespace[open.namespace] += size
	for o.buffered > maxBufferedBytes {
		namespace, _ := payer(maps.All(o.byNamespace), maxBufferedBytes)
		o.discard(namespace, open)
	}
}

// discard frees a namespace's buffers. It spares current if there are others,
// which are most likely entries that will never end.
func (o *openEntries) discard(namespace string, current *OpenEntry) {
	o.budget.exceeded(namespace, resourceBuffers)
	if current.namespace == namespace && current.buffered == o.byNamespace[namespace] {
		current = nil
	}
	for open := range o.buffering {
		if open.namespace == namespace && open != current {
			open.Follower.Discard()
			o.forget(open)
		}
	}
}

func (o *openEntries) forget(open *OpenEntry) {
	if open.buffered == 0 {
		return
	}
	delete(o.buffering, open)
	if o.byNamespace[open.namespace] -= open.buffered; o.byNamespace[open.namespace] == 0 {
		delete(o.byNamespace, open.namespace)
	}
	open.buffered, o.buffered = 0, o.buffered-open.buffered
}
