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
	ending  []byte // what all of the text must end with, for a rule in byEnd
	keys    []string
	values  []pattern // for each key
}

// ruleIndex lets the many entries that are not about an election learn so in a
// few comparisons: most have no rule under the hash of either end of their text.
// A rule is in the first table for which it has enough literal text.
type ruleIndex struct {
	// The tables give positions in lists, and are bytes so as to stay in cache.
	byStart, byShortStart, byEnd [1 << hashBits]uint8
	byFile, byFirstByte          [256]uint8

	lists [256][]rule // the first is empty
	used  uint8
}

const (
	// longBytes gets past what many messages share, such as "FLAG: --" and "controller".
	longBytes  = 12
	shortBytes = 6
	wordBytes  = 8
	hashBits   = 11
)

func word(text []byte) uint64 { return binary.LittleEndian.Uint64(text) }

func hash(bits uint64) uint64 { return bits * 0x9e3779b97f4a7c15 >> (64 - hashBits) }

// hashLong hashes the first longBytes of text.
func hashLong(text []byte) uint64 { return hash(word(text) + word(text[longBytes-wordBytes:])) }

func hashShort(start uint64) uint64 { return hash(start << (8 * (wordBytes - shortBytes))) }

// firstWord is word for text that may be shorter.
func firstWord(text []byte) uint64 {
	var padded [wordBytes]byte
	copy(padded[:], text)
	return word(padded[:])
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
	for _, pair := range w.pairs {
		key, value, _ := strings.Cut(pair, "=")
		r.keys, r.values = append(r.keys, key), append(r.values, mustCompile(value))
	}
	return r
}

func (index *ruleIndex) add(r rule) {
	var position *uint8
	switch prefix, suffix := r.message.prefix(), r.message.suffix(); {
	case len(prefix) >= longBytes:
		position = &index.byStart[hashLong(prefix)]
	case len(prefix) >= shortBytes:
		position = &index.byShortStart[hashShort(firstWord(prefix))]
	case len(suffix) >= longBytes:
		position, r.ending = &index.byEnd[hashLong(suffix[len(suffix)-longBytes:])], suffix
	case len(r.file) >= wordBytes:
		position = &index.byFile[uint8(hash(word([]byte(r.file))))]
	case len(prefix) > 0:
		position = &index.byFirstByte[prefix[0]]
	default:
		panic("election: too little literal text to index " + r.text)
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
	text, index := entry.Message, rules
	var start uint64
	var positions uint64 // in lists, a byte each; the lowest is tried first
	if len(text) >= longBytes {
		start = word(text)
		positions = uint64(index.byStart[hashLong(text)]) | uint64(index.byEnd[hashLong(text[len(text)-longBytes:])])<<16
	} else {
		start = firstWord(text)
	}
	positions |= uint64(index.byShortStart[hashShort(start)])<<8 | uint64(index.byFirstByte[uint8(start)])<<32
	if len(entry.File) >= wordBytes {
		positions |= uint64(index.byFile[uint8(hash(word(entry.File)))]) << 24
	}
	if positions == 0 {
		return nil
	}
	return index.firstMatch(positions, entry)
}

func (index *ruleIndex) firstMatch(positions uint64, entry *parser.Entry) *rule {
	for ; positions != 0; positions >>= 8 {
		list := index.lists[uint8(positions)]
		for i := range list {
			if r := &list[i]; r.message.mayMatch(entry.Message) && bytes.HasSuffix(entry.Message, r.ending) && r.accepts(entry) {
				return r
			}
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
