package parser

import (
	"encoding/binary"
	"math/bits"
)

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

// paddedNumber reads " %7d ", which is how klog prints the pid.
func paddedNumber(text []byte) (n int64, ok bool) {
	if len(text) < 9 || text[0] != ' ' || text[8] != ' ' {
		return 0, false
	}
	w := word(text)
	paddingBits := bits.TrailingZeros64(w^' '*everyByte) &^ 7
	w = (w ^ '0'*everyByte) &^ (1<<paddingBits - 1)
	ok = paddingBits < 64 && (w|(w+(0x7f-9)*everyByte))&highBits == 0

	// Join neighbouring digits, then pairs of them, then fours.
	w = (w*10 + w>>8) & 0x00ff00ff00ff00ff
	w = (w*100 + w>>16) & 0x0000ffff0000ffff
	return int64(uint32(w*10000 + w>>32)), ok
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
