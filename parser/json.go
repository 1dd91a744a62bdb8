package parser

import "bytes"

// mayBeJSONKlog turns most other JSON away without parsing it.
func mayBeJSONKlog(line []byte) bool {
	if hasPrefix(line, `{"ts":`) {
		return !hasPrefix(line, `{"ts":"`)
	}
	return !hasPrefix(line, `{"level":`) && hasTimeKey(line)
}

// parseJSON reads a line of --logging-format=json. A caller's pair may repeat
// a reserved key, so only the first of each is taken as the header's.
func (p *Parser) parseJSON(line []byte) bool {
	entry := p.begin(JSON)
	headerOnly := len(line) > maxTextBytes
	if !headerOnly {
		line = p.validUTF8(line)
		p.lookForEscapes(line)
		entry.Body = line
	}

	var hasTime, hasMessage bool
	members := object{text: line}
	if !headerOnly {
		hasTime, hasMessage = p.readUsualStart(&members)
	}
	var m member
	for members.next(&m) {
		switch key := m.key[1 : len(m.key)-1]; {
		case !hasTime && string(key) == "ts":
			if !isNumber(m.value) {
				return false
			}
			entry.Time, _ = readEpoch(m.value)
			hasTime = true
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
			p.addJSONPair(&m)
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

// readUsualStart is a fast path for the keys that Kubernetes writes first, in
// its order. It leaves members after the last that it has read.
func (p *Parser) readUsualStart(members *object) (hasTime, hasMessage bool) {
	const ts, logger, caller, msg, v = `{"ts":`, `,"logger":"`, `,"caller":"`, `,"msg":"`, `,"v":`
	line, entry := members.text, &p.entry
	if !hasPrefix(line, ts) {
		return false, false
	}
	t, size := readEpoch(line[len(ts):])
	if size < 0 {
		return false, false
	}
	entry.Time, members.pos = t, len(ts)+size

	if hasPrefix(line[members.pos:], logger) {
		if value, end := members.stringAt(len(logger) - 1); value != nil {
			entry.Logger, _ = p.unquote(value)
			members.pos = end
		}
	}
	if hasPrefix(line[members.pos:], caller) {
		if value, end := members.stringAt(len(caller) - 1); value != nil && p.readCaller(value) {
			members.pos = end
		}
	}
	if !hasPrefix(line[members.pos:], msg) {
		return true, false
	}
	value, end := members.stringAt(len(msg) - 1)
	if value == nil {
		return true, false
	}
	message, _ := p.unquote(value)
	entry.Message, members.pos = trimMessageEnd(message), end

	if rest := line[end:]; hasPrefix(rest, v) && len(rest) > len(v)+1 && isDigit(rest[len(v)]) && (rest[len(v)+1] == ',' || rest[len(v)+1] == '}') {
		entry.Verbosity, entry.HasVerbosity = int64(rest[len(v)]-'0'), true
		members.pos += len(v) + 1
	}
	return true, true
}

func (p *Parser) readCaller(value []byte) bool {
	if p.entry.Body == nil { // an oversized line has not been made valid
		value = p.validUTF8(value[:min(len(value), maxHeaderBytes+1)])
	}
	return isString(value) && len(value) <= maxHeaderBytes && p.entry.setSource(p.jsonText(value))
}

func (e *Entry) readVerbosity(value []byte) bool {
	digits, negative := bytes.CutPrefix(value, []byte("-"))
	if e.Verbosity, e.HasVerbosity = parseDigits(digits); negative {
		e.Verbosity = -e.Verbosity
	}
	return e.HasVerbosity
}

func (p *Parser) addJSONPair(m *member) {
	key, _ := p.unquote(m.key)
	value := m.value
	switch value[0] {
	case '"':
		value, _ = p.unquote(value)
	case '{':
		if name, ok := p.objectReference(value); ok {
			value = name
		}
	}
	p.addPair(key, value)
}

// objectReference turns klog.KObj's {"name":"a","namespace":"b"} into the
// "b/a" that the text format prints, so that one query finds both.
func (p *Parser) objectReference(value []byte) (reference []byte, ok bool) {
	var name, namespace []byte
	members := object{text: value}
	for m := new(member); members.next(m); {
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
