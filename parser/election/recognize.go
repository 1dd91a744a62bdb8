package election

import (
	"github.com/fluentbitklog/fluent-bit-klog/internal/match"
	"github.com/fluentbitklog/fluent-bit-klog/parser"
)

// The placeholders of wordings, by their position in match.Captures.
const (
	slotAnything = iota
	slotErr
	slotObject // a reference to the lease, in any of its printed forms
	slotHolder
	slotWord
	slotLease // namespace/name
	slotName  // a lease's name without its namespace
	slotIdentity
	slotVersion
	slotDuration
	slotRetries
)

var slots = []match.Slot{
	slotAnything: {Name: "_"},
	slotErr:      {Name: "err", Span: match.Rest},
	slotObject:   {Name: "object"},
	slotHolder:   {Name: "holder"},
	slotWord:     {Name: "word", Span: match.Word},
	slotLease:    {Name: "lease", Span: match.Word},
	slotName:     {Name: "name", Span: match.Word},
	slotIdentity: {Name: "identity", Span: match.Word},
	slotVersion:  {Name: "version", Span: match.Word},
	slotDuration: {Name: "duration", Span: match.Word},
	slotRetries:  {Name: "retries", Span: match.Word},
}

type rule = match.Rule[*wording]

var rules = indexWordings()

// allWordings lists the wordings that any program may log, and then each program's.
func allWordings() (all []*wording) {
	add := func(wordings []wording) {
		for i := range wordings {
			all = append(all, &wordings[i])
		}
	}
	add(commonWordings)
	for i := range programs {
		add(programs[i].wordings)
	}
	return all
}

func indexWordings() *match.Index[*wording] {
	var list []rule
	for _, w := range allWordings() {
		r := rule{Means: w, Text: w.text, Pairs: w.pairs, File: w.file, When: w.when}
		list = append(list, r)
		if w.named {
			r.Text = "<word>: " + w.text
			list = append(list, r)
		}
	}
	return match.MustIndex(slots, list)
}

// message is an entry that matched a wording.
type message struct {
	*wording
	captures match.Captures
}

// Concerns reports whether entry is one that can change a Process. It lets a
// caller keep no Process for the many programs that never log such an entry.
func Concerns(entry *parser.Entry) bool { return rules.Find(entry) != nil }

// read returns what an entry that r accepts says.
func read(r *rule, entry *parser.Entry) message {
	m := message{wording: r.Means}
	r.Capture(entry, &m.captures)
	if m.captures[slotErr] == nil {
		m.captures[slotErr] = entry.Err
	}
	if lock := entry.Value("lock"); m.captures[slotLease] == nil && match.IsWord(lock) {
		m.captures[slotLease] = lock
	}
	return m
}
