package parser

import "bytes"

// readKlogr reads the dialect of klogr.New():
//
//	[logger name] ["level"=0] "msg"="text" ["error"="text"] "key"=JSON ...
func (p *Parser) readKlogr(body []byte) bool {
	var name []byte
	pairs := body
	if !hasPrefix(body, `"`) {
		space := bytes.IndexByte(body, ' ')
		if space < 0 {
			return false
		}
		name, pairs = body[:space], body[space+1:]
	}
	if !startsKlogrPairs(pairs) {
		return false
	}

	entry := &p.entry
	if name = bytes.TrimSuffix(name, []byte(":")); len(name) > 0 { // funcr adds the colon
		entry.Logger = name
	}
	for len(pairs) > 0 {
		var member member
		end := member.read(pairs, 0, '=')
		if end < 0 {
			entry.Partial = true
			break
		}
		key, _ := p.unquote(member.key)
		switch value := p.jsonText(member.value); {
		case string(key) == "msg" && entry.Message == nil:
			entry.Message = trimMessageEnd(value)
		case string(key) != "error":
			p.addPair(key, value)
		case string(member.value) != "null":
			entry.Err = value
		}
		pairs = pairs[skipSpaces(pairs, end):]
	}
	if entry.Message == nil { // cut inside the message
		entry.Message = body
	}
	return true
}

func startsKlogrPairs(text []byte) bool {
	const level = `"level"=`
	if hasPrefix(text, level) {
		text = text[skipSpaces(text, skipDigits(text, len(level))):]
	}
	return hasPrefix(text, `"msg"="`)
}
