package parser

import (
	"bytes"

	"github.com/fluentbitklog/fluent-bit-klog/internal/scan"
)

// readBody fills in the message and pairs from what follows a text header.
func (p *Parser) readBody(body []byte) {
	isStructured := scan.HasPrefix(body, `"`) && (p.readStructuredFast(body) || p.readStructured(body))
	if !isStructured && !p.readKlogr(body) {
		p.entry.Message = body
	}
}

// isProse spares most bodies readBody: their first space has no quote before or just after it.
func isProse(body []byte) bool {
	i := scan.IndexBelow(body, 0, '"'+1)
	return i >= 0 && i+1 < len(body) && body[i] == ' ' && body[i+1] != '"'
}

// readStructured reads a body that starts with a quote as `"message" key=value ...`. A printf
// line can start so too, so it changes nothing unless a pair or the end comes next.
func (p *Parser) readStructured(body []byte) bool {
	p.lookForEscapes(body)
	end := scan.QuotedEnd(body, 0)
	if end < 0 || bytes.IndexByte(body[:end], '\n') >= 0 {
		return false
	}
	rest := body[end:]
	if len(rest) > 0 && (rest[0] != ' ' || !startsWithPair(rest[1:])) {
		return false
	}
	message, wellFormed := p.unquote(body[:end])
	if !wellFormed {
		return false
	}
	p.entry.Message = trimMessageEnd(message)
	p.readPairs(rest)
	return true
}

// startsWithPair tells a first pair from prose that has an "=" further on.
func startsWithPair(text []byte) bool {
	equals, spaced := keyEnd(text)
	if equals < 0 {
		return false
	}
	value := text[equals+1:]
	switch {
	case spaced:
		return scan.HasPrefix(value, `"`) || opensBlock(value)
	case equals == 0:
		return len(value) > 0 && value[0] != ' ' && value[0] != '=' && value[0] != '>'
	}
	return true
}

// keyEnd returns the index of the "=" after the key that starts text, or -1.
func keyEnd(text []byte) (equals int, spaced bool) {
	for i, c := range text {
		if c > '=' { // letters, at one comparison each
			continue
		}
		switch c {
		case '=':
			return i, spaced
		case ' ':
			spaced = true
		case '"', '\n':
			return -1, false
		}
	}
	return -1, false
}

// readPairs reads key=value pairs to the end of text.
func (p *Parser) readPairs(text []byte) {
	for {
		if text = text[scan.SkipSpaces(text, 0):]; len(text) == 0 {
			return
		}
		equals, _ := keyEnd(text)
		if equals < 0 {
			p.entry.Partial = true
			return
		}
		value, rest, ok := p.readValue(text[equals+1:])
		if !ok {
			p.entry.Partial = true
			return
		}
		p.addPair(text[:equals], value)
		text = rest
	}
}

// readValue reads the value that starts text. It fails if text is cut short.
func (p *Parser) readValue(text []byte) (value, rest []byte, ok bool) {
	if opensBlock(text) {
		return p.readBlock(text)
	}
	unquotedFrom := 0
	if scan.HasPrefix(text, `"`) {
		end := scan.QuotedEnd(text, 0)
		if end < 0 {
			return nil, nil, false
		}
		if end == len(text) || text[end] == ' ' || text[end] == '\n' {
			value, _ = p.unquote(text[:end])
			return value, text[end:], true
		}
		unquotedFrom = end // the quotes belong to a longer, unescaped value
	}
	end := p.unquotedEnd(text, unquotedFrom)
	return text[:end], text[end:], true
}

// readStructuredFast is readStructured for one line with no escape, as far as its pairs
// are like key="value" with a key for wordKeyEnd. It leaves the rest to
// readPairs, and changes nothing if it fails.
func (p *Parser) readStructuredFast(body []byte) bool {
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
	if i := scan.IndexBelow(text, start+1, 'A'); i > start+1 && text[i] == '=' && text[start] == ' ' && i-start <= maxKeyBytes {
		return i
	}
	return 0
}
