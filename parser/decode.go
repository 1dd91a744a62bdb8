package parser

import (
	"bytes"
	"unicode/utf8"

	"github.com/fluentbitklog/fluent-bit-klog/internal/scan"
)

// lookForEscapes saves unquote a search in each string of most lines.
func (p *Parser) lookForEscapes(line []byte) {
	p.hasBackslash = bytes.IndexByte(line, '\\') >= 0
}

// validUTF8 returns text with U+FFFD in place of each invalid byte.
func (p *Parser) validUTF8(text []byte) []byte {
	if scan.IsASCII(text) || utf8.Valid(text) {
		return text
	}
	start := len(p.scratch)
	p.scratch = scan.AppendValidUTF8(p.scratch, text)
	return p.scratch[start:]
}

// unquote decodes a string given with its quotes.
func (p *Parser) unquote(quoted []byte) (text []byte, wellFormed bool) {
	if p.hasBackslash {
		return p.unescape(quoted)
	}
	return quoted[1 : len(quoted)-1], true
}

func (p *Parser) unescape(quoted []byte) (text []byte, wellFormed bool) {
	text = quoted[1 : len(quoted)-1]
	if bytes.IndexByte(text, '\\') < 0 {
		return text, true
	}
	start := len(p.scratch)
	p.scratch, wellFormed = scan.AppendUnescaped(p.scratch, text)
	return p.validUTF8(p.scratch[start:]), wellFormed
}

// jsonText returns a string decoded, and any other value as written.
func (p *Parser) jsonText(value []byte) []byte {
	if scan.IsString(value) {
		value, _ = p.unquote(value)
	}
	return value
}

// trimMessageEnd removes the line end that printf-style calls leave in a
// message that is then quoted.
func trimMessageEnd(message []byte) []byte {
	if scan.HasSuffix(message, "\n") {
		return scan.TrimLineEnd(message)
	}
	return message
}
