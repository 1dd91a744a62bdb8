package enrich

import (
	"encoding/binary"
	"math/bits"
)

// This file reads what changes from one routine line's header to the next. It
// takes only the form that klog usually prints, and leaves others to the parser:
//
//	I0102 15:04:05.000000    1234 file.go:56] body

// Where the parts of that header start.
const (
	secondsAt = len("I0102 15:04:")
	pidAt     = len("I0102 15:04:05.000000")
	sourceAt  = len("I0102 15:04:05.000000    1234 ")
)

// fileRoom holds a file's name and the colon.
const fileRoom = 32

// lineStart is all that is read for a header. It may reach beyond a short line.
type lineStart [sourceAt + fileRoom + 8]byte

// startOf returns nil unless the line's buffer is long enough.
func startOf(line []byte) *lineStart {
	if cap(line) < len(lineStart{}) {
		return nil
	}
	return (*lineStart)(line[:len(lineStart{})])
}

// minuteText is "0102 15:04:", as two words that overlap.
type minuteText struct{ first, last uint64 }

func (h *lineStart) minute() minuteText { return minuteText{word(h[1:]), word(h[secondsAt-8:])} }

// numbers returns the microseconds since the minute, and the pid. It leaves a
// leap second to the parser.
func (h *lineStart) numbers() (elapsed, pid uint32, ok bool) {
	seconds, decimals, padded := word(h[secondsAt:]), word(h[secondsAt+1:]), word(h[pidAt:])
	micros := (seconds&0xffff | decimals&^0xffff) ^ zeros
	paddingBits := bits.TrailingZeros64(padded^' '*everyByte) & 0x38
	padded = (padded ^ zeros) >> paddingBits << paddingBits
	if overNine(micros)|overNine(padded) != 0 || paddingBits == 0 ||
		byte(seconds) > '5' || byte(seconds>>16) != '.' || h[sourceAt-1] != ' ' {
		return 0, 0, false
	}
	return eightDigits(micros), eightDigits(padded), true
}

// source returns where the file's name ends, the line number, and where the
// body starts. That is 0 for a source of another form.
func (h *lineStart) source() (fileEnd int, line uint32, bodyAt int) {
	var colon int
	for i := sourceAt; ; i += 8 {
		if i > sourceAt+fileRoom-8 {
			return 0, 0, 0
		}
		// A slash, or a byte that is not ASCII, ends the search too soon.
		w := word(h[i : i+8])
		colons, slashes := (w^':'*everyByte)-everyByte, (w^'/'*everyByte)-everyByte
		if marks := (colons | slashes | w) & highBits; marks != 0 {
			colon = i + bits.TrailingZeros64(marks)>>3&7
			break
		}
	}
	rest := word(h[colon+1 : colon+9])
	digitBits := bits.TrailingZeros64(overNine(rest^zeros)) & 0x38
	if h[colon] != ':' || colon == sourceAt || digitBits == 0 || uint16(rest>>digitBits) != ']'|' '<<8 {
		return 0, 0, 0
	}
	return colon, eightDigits((rest ^ zeros) << (-digitBits & 63)), colon + len(":] ") + digitBits>>3
}

const (
	everyByte = 0x0101010101010101
	highBits  = 0x80 * everyByte
	zeros     = '0' * everyByte
)

func word(text []byte) uint64 { return binary.LittleEndian.Uint64(text) }

// overNine sets the high bit of the first byte that is no digit's value.
func overNine(w uint64) uint64 { return (w | (w + (0x7f-9)*everyByte)) & highBits }

// eightDigits returns the number that has a digit's value in each byte.
func eightDigits(w uint64) uint32 {
	// Join neighbouring digits, then pairs of them, then fours.
	w = w * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	w = w * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return uint32(w * (10000<<32 + 1) >> 32)
}
