package main

import (
	"unicode/utf8"

	"github.com/fluentbitklog/fluent-bit-klog/internal/scan"
)

func appendJSONString(dst, text []byte) []byte {
	return append(appendEscaped(append(dst, '"'), text), '"')
}

// wholeRunes is a bufio.SplitFunc that never cuts inside a character.
func wholeRunes(data []byte, atEOF bool) (int, []byte, error) {
	end := len(data)
	for i := max(0, end-utf8.UTFMax+1); i < end && !atEOF; i++ {
		if !utf8.FullRune(data[i:]) {
			end = i
		}
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

// escapes has the JSON spelling of each ASCII character that needs one.
var escapes = func() (escapes [utf8.RuneSelf]string) {
	const hex = "0123456789abcdef"
	for b := range byte(' ') {
		escapes[b] = `\u00` + string([]byte{hex[b>>4], hex[b&15]})
	}
	escapes['"'], escapes['\\'], escapes['\n'], escapes['\r'], escapes['\t'] = `\"`, `\\`, `\n`, `\r`, `\t`
	escapes[0x7f] = `\u007f`
	return escapes
}()

func appendEscaped(dst, text []byte) []byte {
	for {
		plain := plainLength(text)
		if dst = append(dst, text[:plain]...); plain == len(text) {
			return dst
		}
		text = text[plain:]
		escaped, size := "", 1
		if text[0] < utf8.RuneSelf {
			escaped = escapes[text[0]]
		} else if escaped, size = escapeRune(text); escaped == "" {
			dst = append(dst, text[:size]...)
		}
		dst, text = append(dst, escaped...), text[size:]
	}
}

// plainLength counts the bytes at the start of text that are printable ASCII and need no escape.
func plainLength(text []byte) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	i := 0
	for ; i+8 <= len(text); i += 8 {
		// Each term sets the high bit of the first byte that is, in turn: DEL, not ASCII, a control character, a quote, a backslash.
		w := scan.Word(text[i : i+8])
		marks := (w + ones) | w | (w - ' '*ones) | ((w ^ '"'*ones) - ones) | ((w ^ '\\'*ones) - ones)
		if marks &= highBits; marks != 0 {
			return i + scan.FirstMark(marks)
		}
	}
	for i < len(text) && isPlain[text[i]] {
		i++
	}
	return i
}

var isPlain = func() (isPlain [256]bool) {
	for b, escaped := range escapes {
		isPlain[b] = escaped == ""
	}
	return isPlain
}()

// escapeRune replaces an invalid byte, and escapes what some readers take for a line end.
func escapeRune(text []byte) (escaped string, size int) {
	r, size := utf8.DecodeRune(text)
	switch {
	case r == utf8.RuneError && size == 1:
		return "\ufffd", size
	case r == '\u0085':
		return `\u0085`, size
	case r == '\u2028':
		return `\u2028`, size
	case r == '\u2029':
		return `\u2029`, size
	}
	return "", size
}
