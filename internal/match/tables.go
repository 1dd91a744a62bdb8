package match

import "github.com/fluentbitklog/fluent-bit-klog/internal/scan"

const (
	// longBytes gets past what many messages share, such as "FLAG: --" and "controller".
	longBytes  = 12
	shortBytes = 6
	wordBytes  = 8
	hashBits   = 11
)

// tables give positions in an Index's lists, and are bytes so as to stay in cache.
type tables struct {
	byStart, byShortStart, byEnd [1 << hashBits]uint8
	byFile, byFirstByte          [256]uint8
	always, ofShortText          uint8
}

func positionFor[T any](t *tables, r *Rule[T]) *uint8 {
	switch prefix, suffix := r.message.prefix(), r.message.suffix(); {
	case len(prefix) >= longBytes:
		return &t.byStart[hashLong(prefix)]
	case len(r.message.holes) == 0 && len(r.Pairs) > 0: // such as "Starting", with which many others start
		return &t.ofShortText
	case len(prefix) >= shortBytes:
		return &t.byShortStart[hashShort(firstWord(prefix))]
	case len(suffix) >= longBytes:
		r.ending = suffix
		return &t.byEnd[hashLong(suffix[len(suffix)-longBytes:])]
	case len(r.File) >= wordBytes:
		return &t.byFile[uint8(hash(scan.Word([]byte(r.File))))]
	case len(prefix) > 0:
		return &t.byFirstByte[prefix[0]]
	}
	return &t.always
}

func isShortOrPadded(text []byte) bool { return len(text) < longBytes || text[len(text)-1] == ' ' }

// These give positions in lists, a byte each. The lowest is tried first.

func (t *tables) byLongText(text []byte) uint64 {
	return uint64(t.byStart[hashLong(text)]) | uint64(t.byEnd[hashLong(text[len(text)-longBytes:])])<<16
}

func (t *tables) byAnyText(start uint64) uint64 {
	return uint64(t.byShortStart[hashShort(start)])<<8 | uint64(t.byFirstByte[uint8(start)])<<32 | uint64(t.always)<<40
}

func (t *tables) byFileName(file []byte) uint64 {
	if len(file) < wordBytes {
		return 0
	}
	return uint64(t.byFile[uint8(hash(scan.Word(file)))]) << 24
}

func hash(bits uint64) uint64 { return bits * 0x9e3779b97f4a7c15 >> (64 - hashBits) }

// hashLong hashes the first longBytes of text.
func hashLong(text []byte) uint64 {
	return hash(scan.Word(text) + scan.Word(text[longBytes-wordBytes:]))
}

func hashShort(start uint64) uint64 { return hash(start << (8 * (wordBytes - shortBytes))) }

// firstWord is scan.Word for text that may be shorter.
func firstWord(text []byte) uint64 {
	var padded [wordBytes]byte
	copy(padded[:], text)
	return scan.Word(padded[:])
}
