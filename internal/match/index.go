package match

import (
	"bytes"
	"fmt"
	"math"

	"github.com/fluentbitklog/fluent-bit-klog/internal/scan"
	"github.com/fluentbitklog/fluent-bit-klog/parser"
)

// Index finds rules by the hash of either end of a message, under which most
// messages have none. A rule is in the first table for which it has enough
// literal text; with too little for any, it is tried on every entry. An Index
// may be used by several goroutines.
type Index[T any] struct {
	// The tables give positions in lists, and are bytes so as to stay in cache.
	byStart, byShortStart, byEnd [1 << hashBits]uint8
	byFile, byFirstByte          [256]uint8
	always, ofShortText          uint8

	lists [maxLists + 1][]Rule[T] // the first is empty
	used  uint8
}

const (
	maxLists = math.MaxUint8

	// longBytes gets past what many messages share, such as "FLAG: --" and "controller".
	longBytes  = 12
	shortBytes = 6
	wordBytes  = 8
	hashBits   = 11
)

// NewIndex indexes rules, whose patterns use the given placeholders. Of rules
// that start alike, the first that fits wins; one with a long literal start is
// tried before one without.
func NewIndex[T any](slots []Slot, rules []Rule[T]) (*Index[T], error) {
	if len(slots) > MaxSlots {
		return nil, fmt.Errorf("match: %d placeholders are more than the limit of %d", len(slots), MaxSlots)
	}
	index := new(Index[T])
	for _, r := range rules {
		if err := r.compile(slots); err != nil {
			return nil, fmt.Errorf("match: %q: %w", r.Text, err)
		}
		position := index.positionFor(&r)
		if *position == 0 {
			if index.used == maxLists {
				return nil, fmt.Errorf("match: %q: the index is full, at %d different starts and ends", r.Text, maxLists)
			}
			index.used++
			*position = index.used
		}
		index.lists[*position] = append(index.lists[*position], r)
	}
	return index, nil
}

// MustIndex is NewIndex for a table in the source. It panics on an error.
func MustIndex[T any](slots []Slot, rules []Rule[T]) *Index[T] {
	index, err := NewIndex(slots, rules)
	if err != nil {
		panic(err)
	}
	return index
}

func (index *Index[T]) positionFor(r *Rule[T]) *uint8 {
	switch prefix, suffix := r.message.prefix(), r.message.suffix(); {
	case len(prefix) >= longBytes:
		return &index.byStart[hashLong(prefix)]
	case len(r.message.holes) == 0 && len(r.Pairs) > 0: // such as "Starting", with which many others start
		return &index.ofShortText
	case len(prefix) >= shortBytes:
		return &index.byShortStart[hashShort(firstWord(prefix))]
	case len(suffix) >= longBytes:
		r.ending = suffix
		return &index.byEnd[hashLong(suffix[len(suffix)-longBytes:])]
	case len(r.File) >= wordBytes:
		return &index.byFile[uint8(hash(scan.Word([]byte(r.File))))]
	case len(prefix) > 0:
		return &index.byFirstByte[prefix[0]]
	}
	return &index.always
}

// Find returns the first rule that entry matches, or nil. It does not allocate.
// Spaces after the message, as a terminal pads it with, are ignored.
func (index *Index[T]) Find(entry *parser.Entry) *Rule[T] {
	text := entry.Message
	if len(text) < longBytes || text[len(text)-1] == ' ' {
		return index.findShortOrPadded(entry)
	}
	if positions := index.byLongText(text) | index.byAnyText(scan.Word(text)) | index.byFileName(entry.File); positions != 0 {
		return index.firstMatch(positions, text, entry)
	}
	return nil
}

func (index *Index[T]) findShortOrPadded(entry *parser.Entry) *Rule[T] {
	for text := trimPadding(entry.Message); ; text = entry.Message {
		positions := index.byAnyText(firstWord(text)) | index.byFileName(entry.File)
		if len(text) >= longBytes {
			positions |= index.byLongText(text)
		} else {
			positions |= uint64(index.ofShortText)
		}
		if r := index.firstMatch(positions, text, entry); r != nil || len(text) == len(entry.Message) {
			return r
		}
	}
}

// These give positions in lists, a byte each. The lowest is tried first.

func (index *Index[T]) byLongText(text []byte) uint64 {
	return uint64(index.byStart[hashLong(text)]) | uint64(index.byEnd[hashLong(text[len(text)-longBytes:])])<<16
}

func (index *Index[T]) byAnyText(start uint64) uint64 {
	return uint64(index.byShortStart[hashShort(start)])<<8 | uint64(index.byFirstByte[uint8(start)])<<32 | uint64(index.always)<<40
}

func (index *Index[T]) byFileName(file []byte) uint64 {
	if len(file) < wordBytes {
		return 0
	}
	return uint64(index.byFile[uint8(hash(scan.Word(file)))]) << 24
}

func trimPadding(text []byte) []byte {
	for len(text) > 0 && text[len(text)-1] == ' ' {
		text = text[:len(text)-1]
	}
	return text
}

func (index *Index[T]) firstMatch(positions uint64, text []byte, entry *parser.Entry) *Rule[T] {
	for ; positions != 0; positions >>= 8 {
		list := index.lists[uint8(positions)]
		for i := range list {
			if r := &list[i]; r.message.mayMatch(text) && bytes.HasSuffix(text, r.ending) && r.accepts(entry) {
				return r
			}
		}
	}
	return nil
}

func hash(bits uint64) uint64 { return bits * 0x9e3779b97f4a7c15 >> (64 - hashBits) }

// hashLong hashes the first longBytes of text.
func hashLong(text []byte) uint64 {
	return hash(scan.Word(text) + scan.Word(text[longBytes-wordBytes:]))
}

func hashShort(start uint64) uint64 { return hash(start << (8 * (wordBytes - shortBytes))) }

// firstWord is word for text that may be shorter.
func firstWord(text []byte) uint64 {
	var padded [wordBytes]byte
	copy(padded[:], text)
	return scan.Word(padded[:])
}
