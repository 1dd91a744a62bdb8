package parser

import (
	"bytes"

	"github.com/fluentbitklog/fluent-bit-klog/internal/scan"
)

// Fast paths for the two kinds of body that most text lines have.

// isPrintf is true for most bodies that have no pairs, and for no other.
// A structured body starts with a quote; klogr's may have one word before that.
func isPrintf(body []byte) bool {
	if len(body) <= 16 {
		return false
	}
	first := scan.Word(body)
	space := scan.FirstMark(scan.BytesEqual(first, ' '))
	space += scan.FirstMark(scan.BytesEqual(scan.Word(body[8:]), ' ')) & -(space >> 3) // if the first word has none
	return byte(first) != '"' && space < 16 && body[space+1] != '"'
}

// readUsualBody is readStructured for one line with no escape, as far as its pairs
// are like key="value" with a key for wordKeyEnd. It leaves the rest to
// readPairs, and changes nothing if it fails.
func (p *Parser) readUsualBody(body []byte) bool {
	if len(body) < 2 || body[0] != '"' {
		return false
	}
	end := 2 + bytes.IndexByte(body[1:], '"') // of what has been read
	if end < 2 || bytes.IndexByte(body, '\\') >= 0 || bytes.IndexByte(body[:end], '\n') >= 0 {
		return false
	}
	equals := wordKeyEnd(body, end)
	if equals == 0 && end < len(body) {
		return false
	}
	p.entry.Message = body[1 : end-1]

	for equals != 0 && equals+2 < len(body) && body[equals+1] == '"' {
		size := bytes.IndexByte(body[equals+2:], '"')
		next := equals + 2 + size + 1
		if size < 0 || next < len(body) && body[next] != ' ' {
			break
		}
		p.addField(body[end+1:equals], body[equals+2:next-1])
		end, equals = next, wordKeyEnd(body, next)
	}
	if end < len(body) {
		p.hasBackslash = false
		p.readPairs(body[end:])
	}
	return true
}

// wordKeyEnd returns the index of the "=" if " key=" is at text[start], and no
// byte of the key is below "A": so it has no space, quote, dot or digit.
// It gives 0 if not, and may also for a key near the end of text.
func wordKeyEnd(text []byte, start int) int {
	for i := start + 1; i+8 <= len(text); i += 8 {
		if marks := scan.BytesBelow(scan.Word(text[i:i+8]), 'A'); marks != 0 {
			if i += scan.FirstMark(marks); text[i] == '=' && text[start] == ' ' && i > start+1 && i-start <= maxKeyBytes {
				return i
			}
			break
		}
	}
	return 0
}
