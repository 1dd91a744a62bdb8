package enrich

import (
	"github.com/fluentbitklog/fluent-bit-klog/parser"
	"github.com/fluentbitklog/fluent-bit-klog/plugin/event"
)

// With Merge_Log on and Keep_Log off, the kubernetes filter replaces a JSON
// line with its keys. Such a merged record is turned back into JSON, so that
// one parser decides what is klog and reads it.

// mayBeMerged reports whether the current record has no text of its own. A pair
// called "message" may have been taken for that.
func (e *Enricher) mayBeMerged(source *event.Member) bool {
	return source == nil || string(e.events.Key(source)) == "message"
}

// hasKeysOfJSONKlog spares most merged records their conversion.
func (e *Enricher) hasKeysOfJSONKlog() bool {
	var hasTime, hasMessage bool
	for i := range e.events.Members {
		switch string(e.events.Key(&e.events.Members[i])) {
		case "ts":
			hasTime = true
		case "msg":
			hasMessage = true
		case "level":
			return false
		}
		if hasTime && hasMessage {
			return true
		}
	}
	return false
}

// unmerge returns the current record as a JSON line.
func (e *Enricher) unmerge() []byte {
	line := e.merged[:0]
	line = append(line, '{')
	for i := range e.events.Members {
		member := &e.events.Members[i]
		key := e.events.Key(member)
		if string(key) == "kubernetes" { // large, and never the line's own
			continue
		}
		line = append(event.AppendJSONString(line, key), ':')
		line = append(e.events.Value(member).AppendJSON(line), ',')
	}
	line[len(line)-1] = '}'
	e.merged = line
	return line
}

// leavePairsInPlace drops the pairs of a merged record from its entry, as the
// record has them already. The exception is a pair called "message", which is
// in the way of our field: it moves to klog_fields if it can do so whole, and
// its member is returned.
func (e *Enricher) leavePairsInPlace(entry *parser.Entry) *event.Member {
	const name = "message"
	pairs := entry.Pairs
	entry.Pairs, entry.Partial = pairs[:0], entry.Message == nil
	entry.Body = entry.Message

	member := findMember(&e.events, name)
	isAlone := member != nil && e.keptValue(name, member) == nil
	inTheWay := e.names.usual[fieldMessage] == name && !e.options.omitted.has(fieldMessage)
	hasRoom := !e.options.omitted.has(fieldPairs) && !e.record.taken.has(fieldPairs)
	if !isAlone || !inTheWay || !hasRoom {
		return nil
	}
	for _, pair := range pairs {
		if string(pair.Key) == name && len(pair.Value) <= e.options.maxValueBytes {
			entry.Pairs = append(entry.Pairs, pair)
			return member
		}
	}
	return nil
}
