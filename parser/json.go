package parser

import "bytes"

// mayBeJSONKlog turns most other JSON away without parsing it.
func mayBeJSONKlog(line []byte) bool {
	if hasPrefix(line, `{"ts":`) {
		return !hasPrefix(line, `{"ts":"`)
	}
	return len(line) >= len(`{"ts":0,"msg":""`) && !hasPrefix(line, `{"level":`) && hasTimeKey(line)
}

// parseJSON reads a line of --logging-format=json. A caller's pair may repeat
// a reserved key, so only the first of each is taken as the header's.
func (p *Parser) parseJSON(line []byte) bool {
	entry := p.begin(JSON)
	headerOnly := len(line) > maxTextBytes
	if !headerOnly {
		line = p.validUTF8(line)
		entry.Body = line
	}

	var hasTime, hasMessage bool
	members := object{text: line}
	for m, ok := members.next(); ok; m, ok = members.next() {
		switch key := m.key[1 : len(m.key)-1]; {
		case !hasTime && string(key) == "ts":
			if !isNumber(m.value) {
				return false
			}
			entry.Time, hasTime = epochTime(m.value), true
		case !hasMessage && string(key) == "msg":
			if hasMessage = isString(m.value); !hasMessage {
				return false
			}
			if !headerOnly {
				entry.Message = trimMessageEnd(p.jsonText(m.value))
			}
		case (!hasTime || !hasMessage) && string(key) == "level":
			return false
		case !hasMessage && entry.File == nil && string(key) == "caller" && p.readCaller(m.value):
		case !entry.HasVerbosity && string(key) == "v" && entry.readVerbosity(m.value):
		case !headerOnly:
			p.addJSONPair(m)
		}
	}

	complete := members.complete()
	entry.Partial = entry.Partial || headerOnly || !complete
	if entry.HasVerbosity {
		entry.Severity = Info
	} else if complete { // a cut line may have lost its "v"
		entry.Severity = Error
	}
	return hasTime && hasMessage
}

func (p *Parser) readCaller(value []byte) bool {
	return isString(value) && len(value) <= maxHeaderBytes && p.entry.setSource(p.validUTF8(p.jsonText(value)))
}

func (e *Entry) readVerbosity(value []byte) bool {
	digits, negative := bytes.CutPrefix(value, []byte("-"))
	if e.Verbosity, e.HasVerbosity = parseDigits(digits); negative {
		e.Verbosity = -e.Verbosity
	}
	return e.HasVerbosity
}

func (p *Parser) addJSONPair(m member) {
	key, _ := p.unquote(m.key)
	if name, ok := p.objectReference(m.value); ok {
		p.addPair(key, name)
	} else {
		p.addPair(key, p.jsonText(m.value))
	}
}

// objectReference turns klog.KObj's {"name":"a","namespace":"b"} into the
// "b/a" that the text format prints, so that one query finds both.
func (p *Parser) objectReference(value []byte) (reference []byte, ok bool) {
	if value[0] != '{' {
		return nil, false
	}
	var name, namespace []byte
	members := object{text: value}
	for m, ok := members.next(); ok; m, ok = members.next() {
		switch {
		case isString(m.value) && name == nil && string(m.key) == `"name"`:
			name = p.jsonText(m.value)
		case isString(m.value) && namespace == nil && string(m.key) == `"namespace"`:
			namespace = p.jsonText(m.value)
		default:
			return nil, false
		}
	}
	if name == nil || !members.complete() {
		return nil, false
	}
	if len(namespace) == 0 {
		return name, true
	}
	start := len(p.scratch)
	p.scratch = append(append(append(p.scratch, namespace...), '/'), name...)
	return p.scratch[start:], true
}
