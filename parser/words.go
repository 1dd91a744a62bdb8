package parser

import "encoding/binary"

// These read eight bytes at a time. Each replaces a plain loop or library call
// that stood out in the profile.

const (
	everyByte = 0x0101010101010101
	highBits  = 0x80 * everyByte
)

func word(text []byte) uint64 { return binary.LittleEndian.Uint64(text) }

// isASCII has fewer branches than utf8.Valid.
func isASCII(text []byte) bool {
	var seen uint64
	if len(text) < 32 {
		for _, c := range text {
			seen |= uint64(c)
		}
		return seen&highBits == 0
	}
	last := text[len(text)-32:]
	for ; len(text) > 32; text = text[32:] {
		seen |= word(text) | word(text[8:]) | word(text[16:]) | word(text[24:])
	}
	return (seen|word(last)|word(last[8:])|word(last[16:])|word(last[24:]))&highBits == 0
}

// digitsAs matches the start of text against a word such as "00:00:00", where
// each 0 stands for a digit. It returns the digits' values, each in its byte.
// limits has 9 for those bytes and 0 for the others.
func digitsAs(text []byte, shape, limits uint64) (values uint64, ok bool) {
	values = word(text) ^ shape
	return values, (values|(values+(0x7f*everyByte-limits)))&highBits == 0
}

// hasTimeKey reports whether text, of at least ten bytes, has `ts"` in it.
// bytes.Contains stops at every "t".
func hasTimeKey(text []byte) bool {
	var found uint64
	last := text[len(text)-10:]
	for ; len(text) > 10; text = text[8:] {
		found |= startsOfTimeKey(text)
	}
	return (found|startsOfTimeKey(last))&highBits != 0
}

func startsOfTimeKey(text []byte) uint64 {
	_ = text[9]
	differences := (word(text) ^ 't'*everyByte) | (word(text[1:]) ^ 's'*everyByte) | (word(text[2:]) ^ '"'*everyByte)
	return (differences - everyByte) &^ differences // a high bit if a byte is zero
}
