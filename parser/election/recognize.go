package election

import (
	"bytes"
	"encoding/binary"
	"strings"

	"github.com/fluentbitklog/fluent-bit-klog/parser"
)

// rule is a compiled wording.
type rule struct {
	prefix string // the literal text that the message starts with
	*wording
	message pattern
	keys    []string
	values  []pattern // for each key
}

// ruleIndex lets the many entries that are not about an election learn so in a
// few comparisons: most have no rule under the hash of either end of their text.
type ruleIndex struct {
	// The tables give positions in lists, and are bytes so as to stay in cache.
	byStart [1 << hashBits]uint8 // patterns that start with endBytes of literal text
	byEnd   [1 << hashBits]uint8 // others that end so
	lists   [256][]rule          // the first is empty
	used    uint8
	others  []rule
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

func compile(w *wording, text string) rule {
	r := rule{wording: w, message: mustCompile(text)}
	r.prefix = string(r.message.prefix())
	for _, pair := range w.pairs {
		key, value, _ := strings.Cut(pair, "=")
		r.keys, r.values = append(r.keys, key), append(r.values, mustCompile(value))
	}
	return r
}

func (index *ruleIndex) add(r rule) {
	var position *uint8
	if suffix := r.message.suffix(); len(r.prefix) >= endBytes {
		position = &index.byStart[hashEnd(r.message.prefix())]
	} else if len(suffix) >= endBytes {
		position = &index.byEnd[hashEnd(suffix[len(suffix)-endBytes:])]
	} else {
		index.others = append(index.others, r)
		return
	}
	if *position == 0 {
		index.used++
		*position = index.used
	}
	index.lists[*position] = append(index.lists[*position], r)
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
	starting := rules.lists[rules.byStart[hashEnd(text)]]
	for i := range starting {
		r := &starting[i]
		if n := len(r.prefix); n <= len(text) && r.prefix[n-1] == text[n-1] && string(text[:n]) == r.prefix && r.accepts(entry) {
			return r
		}
	}
	ending := rules.lists[rules.byEnd[hashEnd(text[len(text)-endBytes:])]]
	for i := range ending {
		if r := &ending[i]; bytes.HasSuffix(text, r.message.suffix()) && r.accepts(entry) {
			return r
		}
	}
	for i := range rules.others {
		r := &rules.others[i]
		if (r.prefix == "" && len(entry.File) == len(r.file) || r.prefix != "" && r.prefix[0] == text[0]) && r.accepts(entry) {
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
