package parser

import (
	"bytes"
	"unicode/utf16"
	"unicode/utf8"
)

// lookForEscapes saves unquote a search in each string of most lines.
func (p *Parser) lookForEscapes(line []byte) {
	p.hasBackslash = bytes.IndexByte(line, '\\') >= 0
}

// validUTF8 returns text with U+FFFD in place of each invalid byte.
func (p *Parser) validUTF8(text []byte) []byte {
	if isASCII(text) || utf8.Valid(text) {
		return text
	}
	start := len(p.scratch)
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		p.scratch = utf8.AppendRune(p.scratch, r)
		text = text[size:]
	}
	return p.scratch[start:]
}

// unquote decodes a string given with its quotes. It knows the escapes of both
// Go and JSON, since klog mixes them in one line. An escape of neither kind is
// kept as it stands, and makes wellFormed false.
func (p *Parser) unquote(quoted []byte) (text []byte, wellFormed bool) {
	if p.hasBackslash {
		return p.unescape(quoted)
	}
	return quoted[1 : len(quoted)-1], true
}

func (p *Parser) unescape(quoted []byte) (text []byte, wellFormed bool) {
	text = quoted[1 : len(quoted)-1]
	backslash := bytes.IndexByte(text, '\\')
	if backslash < 0 {
		return text, true
	}
	start := len(p.scratch)
	decoded, wellFormed, hasRawByte := p.scratch, true, false
	for ; backslash >= 0; backslash = bytes.IndexByte(text, '\\') {
		var size int
		decoded, size = appendEscape(append(decoded, text[:backslash]...), text[backslash:])
		if size == 0 {
			decoded, size, wellFormed = append(decoded, '\\'), 1, false
		}
		hasRawByte = hasRawByte || size == len(`\xff`)
		text = text[backslash+size:]
	}
	decoded = append(decoded, text...)
	p.scratch = decoded
	if hasRawByte {
		return p.validUTF8(p.scratch[start:]), wellFormed
	}
	return p.scratch[start:], wellFormed
}

var simpleEscapes = [256]byte{
	'a': '\a', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v',
	'\\': '\\', '"': '"', '/': '/',
}

// appendEscape decodes the escape that starts text and returns its length,
// which is 0 if there is none.
func appendEscape(dst, text []byte) (out []byte, size int) {
	if len(text) < 2 {
		return dst, 0
	}
	if c := simpleEscapes[text[1]]; c != 0 {
		return append(dst, c), 2
	}
	switch text[1] {
	case 'x':
		if n, ok := parseHex(text[2:], 2); ok {
			return append(dst, byte(n)), 4
		}
	case 'u':
		if r, ok := parseHex(text[2:], 4); ok {
			if utf16.IsSurrogate(r) && hasPrefix(text[6:], `\u`) {
				low, _ := parseHex(text[8:], 4)
				if whole := utf16.DecodeRune(r, low); whole != utf8.RuneError {
					return utf8.AppendRune(dst, whole), 12
				}
			}
			return utf8.AppendRune(dst, r), 6
		}
	case 'U':
		if r, ok := parseHex(text[2:], 8); ok {
			return utf8.AppendRune(dst, r), 10
		}
	}
	return dst, 0
}

func parseHex(text []byte, digits int) (n rune, ok bool) {
	if len(text) < digits {
		return 0, false
	}
	for _, c := range text[:digits] {
		switch lower := c | 0x20; {
		case isDigit(c):
			n = n<<4 | rune(c-'0')
		case 'a' <= lower && lower <= 'f':
			n = n<<4 | rune(lower-'a'+10)
		default:
			return 0, false
		}
	}
	return n, true
}
