package parser

// member is a key and a value of a JSON object, as written, with their quotes.
type member struct {
	key, value []byte
}

// object steps through the members of a JSON object without decoding them.
// It checks the structure of the top level only.
type object struct {
	text []byte // starts with "{"
	pos  int    // at the "{", or after the last value; -1 after an error
}

// next reads the next member into m. It reports false at the end or at an error.
func (o *object) next(m *member) bool {
	i := skipWhitespace(o.text, o.pos)
	if o.pos > 0 && (i == len(o.text) || o.text[i] != ',') {
		return false
	}
	o.pos = m.read(o.text, skipWhitespace(o.text, i+1), ':')
	return o.pos >= 0
}

// stringAt returns the string that opens offset bytes on, and the index after
// it. The string is nil if it is cut.
func (o *object) stringAt(offset int) (quoted []byte, end int) {
	if end = quotedEnd(o.text, o.pos+offset); end < 0 {
		return nil, end
	}
	return o.text[o.pos+offset : end], end
}

// complete reports, after the last member, whether only the "}" is left.
func (o *object) complete() bool {
	if o.pos < 0 {
		return false
	}
	i := skipWhitespace(o.text, o.pos)
	return i < len(o.text) && o.text[i] == '}' && skipWhitespace(o.text, i+1) == len(o.text)
}

// read reads `"key"`, a separator and a JSON value, from text[i].
// It returns the index after them, or -1.
func (m *member) read(text []byte, i int, separator byte) (end int) {
	if i >= len(text) || text[i] != '"' {
		return -1
	}
	if end = quotedEnd(text, i); end < 0 {
		return -1
	}
	m.key = text[i:end]
	if i = skipWhitespace(text, end); i == len(text) || text[i] != separator {
		return -1
	}
	i = skipWhitespace(text, i+1)
	if end = jsonValueEnd(text, i); end >= 0 {
		m.value = text[i:end]
	}
	return end
}

func jsonValueEnd(text []byte, i int) int {
	if i == len(text) {
		return -1
	}
	switch text[i] {
	case '"':
		return quotedEnd(text, i)
	case '{', '[':
		return bracketsEnd(text, i, true)
	case 't', 'f', 'n':
		for _, literal := range [...]string{"true", "false", "null"} {
			if hasPrefix(text[i:], literal) {
				return i + len(literal)
			}
		}
	}
	return numberEnd(text, i)
}

func skipWhitespace(text []byte, i int) int {
	for i < len(text) && text[i] <= ' ' {
		i++
	}
	return i
}

func isString(value []byte) bool { return value[0] == '"' }

func isNumber(value []byte) bool { return isDigit(value[0]) || value[0] == '-' }

// jsonText returns a string decoded, and any other value as written.
func (p *Parser) jsonText(value []byte) []byte {
	if isString(value) {
		value, _ = p.unquote(value)
	}
	return value
}
