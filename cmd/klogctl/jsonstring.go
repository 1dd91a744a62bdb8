package main

import (
	"bufio"
	"io"
	"unicode/utf8"

	"github.com/fluentbitklog/fluent-bit-klog/internal/scan"
)

func writeJSONString(out *bufio.Writer, text []byte) {
	_ = out.WriteByte('"')
	writeEscaped(out, text)
	_ = out.WriteByte('"')
}

func writeLongJSONString(out *bufio.Writer, text io.Reader) error {
	_ = out.WriteByte('"')
	pieces := bufio.NewScanner(text)
	pieces.Buffer(make([]byte, bufio.MaxScanTokenSize), 0)
	pieces.Split(wholeRunes)
	for pieces.Scan() {
		writeEscaped(out, pieces.Bytes())
	}
	_ = out.WriteByte('"')
	return pieces.Err()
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

func writeEscaped(out *bufio.Writer, text []byte) {
	written := 0
	for i := 0; i < len(text); {
		if i+8 <= len(text) {
			marks := specialBytes(scan.Word(text[i:]))
			if marks == 0 {
				i += 8
				continue
			}
			i += scan.FirstMark(marks)
		}
		b := text[i]
		if b >= ' ' && b < 0x7f && b != '"' && b != '\\' {
			i++
			continue
		}
		escaped, size := "", 1
		if b < utf8.RuneSelf {
			escaped = escapes[b]
		} else {
			escaped, size = escapeRune(text[i:])
		}
		if escaped != "" {
			_, _ = out.Write(text[written:i])
			_, _ = out.WriteString(escaped)
			written = i + size
		}
		i += size
	}
	_, _ = out.Write(text[written:])
}

// specialBytes marks the first byte of a word that is not plain, printable ASCII, and perhaps later ones.
func specialBytes(word uint64) uint64 {
	const highBits = 0x8080808080808080
	return word&highBits | scan.BytesBelow(word, ' ') | scan.BytesEqual(word, '"') | scan.BytesEqual(word, '\\') | scan.BytesEqual(word, 0x7f)
}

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
