package enrich

import (
	"cmp"
	"math/bits"

	"github.com/fluentbitklog/fluent-bit-klog/plugin/event"
)

// meaning is all that one key of a record can mean to the filter.
type meaning struct {
	key        string
	usual      fieldSet // the field of this name
	fallback   fieldSet // the field that falls back to this name
	streamKeys uint8    // a bit for each of stream_keys that starts here
	stamps     stamps
}

// stamps has a bit for each key that a container runtime or the journal adds.
type stamps uint8

const (
	stampStream stamps = 1 << iota
	stampTime
	stampJournal
)

// vocabulary holds the keys that mean something, by length.
type vocabulary [][]meaning

func newVocabulary(n *names, streamKeys []accessor) vocabulary {
	var v vocabulary
	for f := range fieldCount {
		v.add(n.usual[f]).usual |= 1 << f
		v.add(n.fallback[f]).fallback |= 1 << f
	}
	for i, path := range streamKeys {
		v.add(path[0]).streamKeys |= 1 << i
	}
	v.add("stream").stamps = stampStream
	v.add("time").stamps = stampTime
	v.add("_PID").stamps = stampJournal
	return v
}

func (v *vocabulary) add(key string) *meaning {
	if known := v.lookUp([]byte(key)); known != nil {
		return known
	}
	for len(*v) <= len(key) {
		*v = append(*v, nil)
	}
	peers := &(*v)[len(key)]
	*peers = append(*peers, meaning{key: key})
	return &(*peers)[len(*peers)-1]
}

func (v vocabulary) lookUp(key []byte) *meaning {
	if len(key) >= len(v) {
		return nil
	}
	peers := v[len(key)]
	for i := range peers {
		if peers[i].key[0] == key[0] && peers[i].key == string(key) {
			return &peers[i]
		}
	}
	return nil
}

// record is what the filter needs to know of the current event.
type record struct {
	keys
	// streamRoots has the member at which each of keys.streamKeys starts.
	streamRoots [maxStreamKeys]*event.Member
}

// keys is what a record's keys mean together.
type keys struct {
	taken         fieldSet // fields whose usual name the record has
	fallbackTaken fieldSet
	stamps        stamps
	stdout        bool
	streamKeys    uint8 // a bit for each of stream_keys that starts in the record
}

// stamped reports whether the event's time is when the line was written.
func (r *record) stamped() bool {
	return r.stamps&stampJournal != 0 || r.stamps == stampStream|stampTime
}

// inspect adds the current event's keys to r.keys.
func (r *record) inspect(events *event.Reader, known vocabulary) {
	for i := range events.Members {
		member := &events.Members[i]
		m := known.lookUp(events.Key(member))
		if m == nil {
			continue
		}
		r.taken |= m.usual
		r.fallbackTaken |= m.fallback
		r.stamps |= m.stamps
		r.streamKeys |= m.streamKeys
		if m.stamps == stampStream {
			r.stdout = string(events.Text(member)) == "stdout"
		}
		for set := m.streamKeys; set != 0; set &= set - 1 {
			r.streamRoots[bits.TrailingZeros8(set)] = member
		}
	}
}

// findMember returns the last member with a key, as Fluent Bit's accessors do.
func findMember(events *event.Reader, key string) *event.Member {
	for i := len(events.Members) - 1; i >= 0; i-- {
		if member := &events.Members[i]; string(events.Key(member)) == key {
			return member
		}
	}
	return nil
}

// findUsualText returns the first present of log, MESSAGE and message.
func findUsualText(events *event.Reader) *event.Member {
	var journal, message *event.Member
	for i := len(events.Members) - 1; i >= 0; i-- {
		switch member := &events.Members[i]; string(events.Key(member)) {
		case "log":
			return member
		case "MESSAGE":
			journal = cmp.Or(journal, member)
		case "message":
			message = cmp.Or(message, member)
		}
	}
	return cmp.Or(journal, message)
}
