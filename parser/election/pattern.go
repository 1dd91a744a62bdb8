package election

import (
	"bytes"
	"fmt"
	"strings"
)

// slot is a placeholder in a pattern.
type slot uint8

const (
	// These match any text.
	slotAnything slot = iota
	slotErr           // runs to the end, over several lines if need be
	slotObject        // a reference to the lease, in any of its printed forms
	slotHolder

	// These match one word.
	slotWord
	slotLease // namespace/name
	slotName  // a lease's name without its namespace
	slotIdentity
	slotVersion
	slotDuration
	slotRetries

	slotCount
)

var slotsByName = map[string]slot{
	"_": slotAnything, "err": slotErr, "object": slotObject, "holder": slotHolder,
	"word": slotWord, "lease": slotLease, "name": slotName, "identity": slotIdentity,
	"version": slotVersion, "duration": slotDuration, "retries": slotRetries,
}

// maxWordBytes is more than the longest namespace/name that Kubernetes allows.
const maxWordBytes = 512

// captures holds the text that each placeholder matched.
type captures [slotCount][]byte

// pattern is literal text with <placeholders>. It is anchored at both ends of
// the first line, since a line that quotes an election message is not one.
type pattern struct {
	literals [][]byte // one more than slots
	slots    []slot
}

func mustCompile(text string) pattern {
	var p pattern
	for {
		literal, rest, found := strings.Cut(text, "<")
		p.literals = append(p.literals, []byte(literal))
		if !found {
			return p
		}
		var name string
		name, text, _ = strings.Cut(rest, ">")
		s, known := slotsByName[name]
		if !known {
			panic(fmt.Sprintf("election: no placeholder is called <%s>", name))
		}
		p.slots = append(p.slots, s)
	}
}

func (p *pattern) prefix() []byte { return p.literals[0] }

func (p *pattern) suffix() []byte { return p.literals[len(p.literals)-1] }

// mayMatch turns most other text away by the bytes around the prefix's end.
func (p *pattern) mayMatch(text []byte) bool {
	prefix := p.prefix()
	n := len(prefix)
	return n == 0 || n <= len(text) && text[n-1] == prefix[n-1] && (len(p.slots) > 0 || n == len(text) || text[n] == '\n')
}

// match never backtracks: each placeholder ends where the next literal first occurs.
func (p *pattern) match(text []byte, found *captures) bool {
	text, ok := bytes.CutPrefix(text, p.prefix())
	if !ok {
		return false
	}
	last := len(p.slots) - 1
	if last < 0 {
		return len(text) == 0 || text[0] == '\n'
	}
	if p.slots[last] != slotErr {
		if end := bytes.IndexByte(text, '\n'); end >= 0 {
			text = text[:end]
		}
	}
	for i, s := range p.slots {
		if i == last {
			found[s], ok = bytes.CutSuffix(text, p.suffix())
		} else {
			found[s], text, ok = bytes.Cut(text, p.literals[i+1])
		}
		if !ok || s >= slotWord && !isWord(found[s]) {
			return false
		}
	}
	return true
}

func isWord(text []byte) bool {
	return len(text) > 0 && len(text) <= maxWordBytes && bytes.IndexByte(text, ' ') < 0
}
