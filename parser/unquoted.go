package parser

import (
	"bytes"

	"github.com/fluentbitklog/fluent-bit-klog/internal/scan"
)

// unquotedEnd returns the length of the unquoted value that starts text, looking
// from index i on. Such a value is JSON or fmt's output. It may hold spaces, so
// it runs to the next " key=" outside brackets.
func (p *Parser) unquotedEnd(text []byte, i int) int {
	firstWord := true
	space := -1 // the last space, while what follows it may be a key
	for ; i < len(text); i++ {
		switch text[i] {
		case ' ':
			if firstWord && isSelfDelimited(text[:i]) {
				if equals, _ := keyEnd(text[i+1:]); equals >= 0 {
					return i // the next key may have spaces of its own
				}
			}
			firstWord, space = false, i
		case '=':
			if space >= 0 {
				return space
			}
		case '"', '\n':
			space = -1
		case '{', '[':
			end := p.nestedEnd(text, i)
			if end < 0 {
				// Any split would be a guess, and the line was probably cut.
				p.entry.Partial = true
				return len(text)
			}
			i, space = end-1, -1
		}
	}
	return len(bytes.TrimRight(text, " "))
}

// nestedEnd is scan.BracketsEnd for text that may be JSON, whose strings hide
// brackets, or %+v output, whose quotes mean nothing.
func (p *Parser) nestedEnd(text []byte, start int) int {
	if !p.quotesUnreliable {
		if end := scan.BracketsEnd(text, start, true); end >= 0 {
			return end
		}
		p.quotesUnreliable = true // a failure reads to the end, so only once a line
	}
	return scan.BracketsEnd(text, start, false)
}

// isSelfDelimited reports whether a value is complete as it stands.
func isSelfDelimited(value []byte) bool {
	switch string(value) {
	case "", "true", "false", "null", "<nil>":
		return true
	}
	last := value[len(value)-1]
	return last == '}' || last == ']' || scan.NumberEnd(value, 0) == len(value)
}
