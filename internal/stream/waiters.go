package stream

import (
	"hash/maphash"
	"maps"
)

// waiter is something of a stream's that waits for its next line: an open entry, or a line in pieces.
type waiter struct {
	buffer    interface{ Discard() }
	namespace string
	tagCount  *int32
	buffered  int // as counted in waiters
}

// waiters keeps account of those of all streams, and keeps their buffers within a bound.
type waiters struct {
	budget *budget
	count  int
	// tagCounts counts them by the hash of their tag.
	tagCounts [1024]int32

	buffering   map[*waiter]struct{}
	buffered    int
	byNamespace map[string]int // of buffered
}

var tagSeed = maphash.MakeSeed()

func (ws *waiters) countOf(tag []byte) *int32 {
	return &ws.tagCounts[maphash.Bytes(tagSeed, tag)%uint64(len(ws.tagCounts))]
}

// MayAwaitLine is false for most tags. A line that is not klog then need not even look up its stream.
func (t *Table) MayAwaitLine(tag []byte) bool {
	return t.waiters.count > 0 && *t.waiters.countOf(tag) > 0
}

func (ws *waiters) add(w *waiter, p *Process, tag []byte) {
	w.namespace, w.tagCount = p.namespace, ws.countOf(tag)
	*w.tagCount++
	ws.count++
}

func (ws *waiters) remove(w *waiter) {
	*w.tagCount--
	ws.count--
	ws.uncharge(w)
}

// abandon ends all that a stream waits for.
func (ws *waiters) abandon(s *Stream) {
	for i := range s.outputs {
		if open := s.outputs[i].open; open != nil {
			ws.remove(&open.waiter)
		}
		if line := s.outputs[i].pieces; line != nil {
			ws.remove(&line.waiter)
		}
		s.outputs[i] = output{}
	}
}

// charge notes the size of w's buffer. It may discard that buffer, or others.
func (ws *waiters) charge(w *waiter, size int) {
	if size == w.buffered {
		return
	}
	if ws.uncharge(w); size == 0 {
		return
	}
	if ws.buffering == nil {
		ws.buffering, ws.byNamespace = make(map[*waiter]struct{}), make(map[string]int)
	}
	ws.buffering[w] = struct{}{}
	w.buffered, ws.buffered = size, ws.buffered+size
	ws.byNamespace[w.namespace] += size
	for ws.buffered > maxBufferedBytes {
		namespace, _ := payer(maps.All(ws.byNamespace), maxBufferedBytes)
		ws.discard(namespace, w)
	}
}

// discard frees a namespace's buffers. It spares current if there are others,
// which are most likely waiting for a line that will never come.
func (ws *waiters) discard(namespace string, current *waiter) {
	ws.budget.exceeded(namespace, resourceBuffers)
	if current.namespace == namespace && current.buffered == ws.byNamespace[namespace] {
		current = nil
	}
	for w := range ws.buffering {
		if w.namespace == namespace && w != current {
			w.buffer.Discard()
			ws.uncharge(w)
		}
	}
}

func (ws *waiters) uncharge(w *waiter) {
	if w.buffered == 0 {
		return
	}
	delete(ws.buffering, w)
	if ws.byNamespace[w.namespace] -= w.buffered; ws.byNamespace[w.namespace] == 0 {
		delete(ws.byNamespace, w.namespace)
	}
	w.buffered, ws.buffered = 0, ws.buffered-w.buffered
}
