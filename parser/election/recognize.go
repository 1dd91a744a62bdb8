package election

import (
	"bytes"
	"strings"

	"github.com/fluentbitklog/fluent-bit-klog/parser"
)

// rule is a compiled wording.
type rule struct {
	*wording
	message pattern
	keys    []string
	values  []pattern // for each key
}

// ruleIndex lets the many entries that are not about an election learn so in a
// few comparisons.
type ruleIndex struct {
	byFirstByte [256][]*rule // patterns that start with a literal
	byLastByte  [256][]*rule // others that end with one
	byFile      []*rule      // the rest, which must name a source file
}

var rules = indexRules()

func indexRules() *ruleIndex {
	var index ruleIndex
	for i := range wordings {
		w := &wordings[i]
		index.add(compile(w, w.text))
		if w.named {
			index.add(compile(w, "<word>: "+w.text))
		}
	}
	return &index
}

func compile(w *wording, text string) *rule {
	r := &rule{wording: w, message: mustCompile(text)}
	for _, pair := range w.pairs {
		key, value, _ := strings.Cut(pair, "=")
		r.keys, r.values = append(r.keys, key), append(r.values, mustCompile(value))
	}
	return r
}

func (index *ruleIndex) add(r *rule) {
	list := &index.byFile
	if prefix, suffix := r.message.prefix(), r.message.suffix(); len(prefix) > 0 {
		list = &index.byFirstByte[prefix[0]]
	} else if len(suffix) > 0 {
		list = &index.byLastByte[suffix[len(suffix)-1]]
	}
	*list = append(*list, r)
}

// message is an entry that matched a wording.
type message struct {
	*wording
	captures
}

// Concerns reports whether entry is one that can change a Process. It lets a
// caller keep no Process for the many programs that never log such an entry.
func Concerns(entry *parser.Entry) bool { return recognize(entry) != nil }

// recognize returns the first rule that entry matches, or nil.
func recognize(entry *parser.Entry) *rule {
	text := entry.Message
	if len(text) == 0 {
		return nil
	}
	for _, r := range rules.byFirstByte[text[0]] {
		if prefix := r.message.prefix(); len(prefix) <= len(text) && prefix[len(prefix)-1] == text[len(prefix)-1] &&
			bytes.HasPrefix(text, prefix) && r.accepts(entry) {
			return r
		}
	}
	for _, r := range rules.byLastByte[text[len(text)-1]] {
		if bytes.HasSuffix(text, r.message.suffix()) && r.accepts(entry) {
			return r
		}
	}
	for _, r := range rules.byFile {
		if string(entry.File) == r.file && r.accepts(entry) {
			return r
		}
	}
	return nil
}

func (r *rule) accepts(entry *parser.Entry) bool {
	var found captures
	return (r.file == "" || r.file == string(entry.File)) && r.match(entry, &found) && (r.when == nil || r.when(entry))
}

func (r *rule) match(entry *parser.Entry, found *captures) bool {
	if !r.message.match(entry.Message, found) {
		return false
	}
	for i, key := range r.keys {
		value := entry.Err
		if key != "err" {
			value = entry.Value(key)
		}
		if value == nil || !r.values[i].match(value, found) {
			return false
		}
	}
	return true
}

// read returns what an entry that r accepts says.
func (r *rule) read(entry *parser.Entry) message {
	m := message{wording: r.wording}
	r.match(entry, &m.captures)
	if m.captures[slotErr] == nil {
		m.captures[slotErr] = entry.Err
	}
	if lock := entry.Value("lock"); m.captures[slotLease] == nil && isWord(lock) {
		m.captures[slotLease] = lock
	}
	return m
}
