package election

import (
	"bytes"
	"encoding/binary"
	"strings"

	"github.com/fluentbitklog/fluent-bit-klog/parser"
)

// rule is a compiled wording.
type rule struct {
	*wording
	message pattern
	keys    []string
	values  []pattern // for each key

	firstByte byte  // of the message; 0 if a placeholder comes first, and a file is then required
	next      *rule // in the same list of the index
}

// ruleIndex lets the many entries that are not about an election learn so in a
// few comparisons: most have no rule under the hash of either end of their text.
type ruleIndex struct {
	byStart [1 << hashBits]*rule // patterns that start with endBytes of literal text
	byEnd   [1 << hashBits]*rule // others that end so
	others  *rule
}

const (
	endBytes = 6 // no message is shorter
	hashBits = 11
)

// hashEnd hashes the first endBytes of text.
func hashEnd(text []byte) uint64 {
	bits := uint64(binary.LittleEndian.Uint32(text)) | uint64(binary.LittleEndian.Uint16(text[4:]))<<32
	return bits * 0x9e3779b97f4a7c15 >> (64 - hashBits)
}

var rules = indexRules()

func indexRules() *ruleIndex {
	var index ruleIndex
	for i := range wordings {
		w := &wordings[i]
		index.add(compile(w, w.text))
		if w.named {
			index.add(compile(w, "<word>: "+w.text))
		}
	}
	return &index
}

func compile(w *wording, text string) *rule {
	r := &rule{wording: w, message: mustCompile(text)}
	if prefix := r.message.prefix(); len(prefix) > 0 {
		r.firstByte = prefix[0]
	}
	for _, pair := range w.pairs {
		key, value, _ := strings.Cut(pair, "=")
		r.keys, r.values = append(r.keys, key), append(r.values, mustCompile(value))
	}
	return r
}

func (index *ruleIndex) add(r *rule) {
	last := &index.others
	if prefix, suffix := r.message.prefix(), r.message.suffix(); len(prefix) >= endBytes {
		last = &index.byStart[hashEnd(prefix)]
	} else if len(suffix) >= endBytes {
		last = &index.byEnd[hashEnd(suffix[len(suffix)-endBytes:])]
	}
	for *last != nil {
		last = &(*last).next
	}
	*last = r
}

// message is an entry that matched a wording.
type message struct {
	*wording
	captures
}

// Concerns reports whether entry is one that can change a Process. It lets a
// caller keep no Process for the many programs that never log such an entry.
func Concerns(entry *parser.Entry) bool { return recognize(entry) != nil }

// recognize returns the first rule that entry matches, or nil.
func recognize(entry *parser.Entry) *rule {
	text := entry.Message
	if len(text) < endBytes {
		return nil
	}
	for r := rules.byStart[hashEnd(text)]; r != nil; r = r.next {
		if prefix := r.message.prefix(); len(prefix) <= len(text) && prefix[len(prefix)-1] == text[len(prefix)-1] &&
			bytes.HasPrefix(text, prefix) && r.accepts(entry) {
			return r
		}
	}
	for r := rules.byEnd[hashEnd(text[len(text)-endBytes:])]; r != nil; r = r.next {
		if bytes.HasSuffix(text, r.message.suffix()) && r.accepts(entry) {
			return r
		}
	}
	for r := rules.others; r != nil; r = r.next {
		if (text[0] == r.firstByte || r.firstByte == 0 && string(entry.File) == r.file) && r.accepts(entry) {
			return r
		}
	}
	return nil
}

func (r *rule) accepts(entry *parser.Entry) bool {
	var found captures
	return (r.file == "" || r.file == string(entry.File)) && r.match(entry, &found) && (r.when == nil || r.when(entry))
}

func (r *rule) match(entry *parser.Entry, found *captures) bool {
	if !r.message.match(entry.Message, found) {
		return false
	}
	for i, key := range r.keys {
		value := entry.Err
		if key != "err" {
			value = entry.Value(key)
		}
		if value == nil || !r.values[i].match(value, found) {
			return false
		}
	}
	return true
}

// read returns what an entry that r accepts says.
func (r *rule) read(entry *parser.Entry) message {
	m := message{wording: r.wording}
	r.match(entry, &m.captures)
	if m.captures[slotErr] == nil {
		m.captures[slotErr] = entry.Err
	}
	if lock := entry.Value("lock"); m.captures[slotLease] == nil && isWord(lock) {
		m.captures[slotLease] = lock
	}
	return m
}
