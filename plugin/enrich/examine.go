package enrich

import (
	"github.com/fluentbitklog/fluent-bit-klog/parser"
	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
	"github.com/fluentbitklog/fluent-bit-klog/plugin/event"
)

// finding is what there is to add to a record.
type finding struct {
	entry  *parser.Entry    // nil if the record is not klog and gets leader fields only
	source *event.Member    // the text's member; nil for a merged record
	time   int64            // the line's own, or noTime
	status *election.Status // nil if there is no election state

	removed *event.Member // set by appendOriginal if it leaves one out
}

// isPlainLine is true only if the current record has its text and no other key.
func (e *Enricher) isPlainLine() bool { return e.events.IsLine() && e.readsPlainLog }

// examine decides what the current record is, and moves its stream on.
// It reports whether there is anything to add.
func (e *Enricher) examine(found *finding, text []byte) bool {
	var entry *parser.Entry
	var isKlog bool
	if !e.isPlainLine() && e.mayBeMerged(found.source) && e.hasKeysOfJSONKlog() {
		if entry, isKlog = e.parser.Parse(e.unmerge()); isKlog {
			found.source = nil
		}
	}
	if !isKlog {
		entry, isKlog = e.parser.Parse(text)
	}
	// Most records on a node are not klog, and leave here.
	if !isKlog && !e.open.anyUnderTag() && e.options.leader != leaderAll {
		return false
	}

	if e.record.keys = (keys{}); !e.isPlainLine() {
		e.record.inspect(&e.events, e.vocabulary)
	}
	if e.record.taken&markFields != 0 {
		return false
	}
	if isKlog {
		e.examineKlog(found, entry, text)
		return true
	}
	s := e.findStream()
	if s != nil && text != nil && e.examineContinuation(found, s, text) {
		return true
	}
	return e.options.leader == leaderAll && e.examineForeign(found, s, text)
}

// findText returns the record's text and its member, or nil if it has none or
// that is no string.
func (e *Enricher) findText() (*event.Member, []byte) {
	var member *event.Member
	if e.options.key != "" {
		member = findMember(&e.events, e.options.key)
	} else {
		member = findUsualText(&e.events)
	}
	if member != nil {
		if text := e.events.Text(member); text != nil {
			return member, text
		}
	}
	return nil, nil
}

func (e *Enricher) examineKlog(found *finding, entry *parser.Entry, text []byte) {
	s := e.findOrAddStream()
	if entry.HasPID {
		s.sawHeader(entry.PID)
	}
	p := e.streams.use(s, s.pid)

	if found.entry = entry; entry.Format == parser.Text {
		found.time = e.headerTime(s, &entry.Clock)
	} else {
		found.time = timeOf(entry)
	}
	if e.options.leader != leaderOff {
		found.status = e.observe(p, entry, found.time)
	}
	slot := s.openSlot(e.record.stdout)
	if *slot != nil {
		e.open.close(slot)
	}
	if entry.MayContinue() {
		e.open.begin(slot, s.pid, found, text)
	} else if entry.Format == parser.Text {
		e.setPrecedent(s, found, text)
	}
}

func (e *Enricher) examineContinuation(found *finding, s *stream, text []byte) bool {
	open := e.open.continued(s, e.record.stdout, text)
	if open == nil {
		return false
	}
	found.entry = e.parser.ParseContinuation(&open.follower, text)
	found.time, found.status = open.time, &open.status
	// An election error of several lines gives its cause and lease only now.
	if e.options.leader != leaderOff && election.Concerns(found.entry) {
		found.status = e.observe(e.streams.use(s, open.pid), found.entry, open.time)
	}
	return true
}

// saysNothing stands for a line that could not be parsed.
var saysNothing parser.Entry

// examineForeign gives a record that is not klog the state of its process.
// s is nil if the stream is not known yet.
func (e *Enricher) examineForeign(found *finding, s *stream, text []byte) bool {
	entry, parsed := e.parser.ParseForeign(text)
	if !parsed && e.mayBeMerged(found.source) {
		entry, parsed = e.parser.ParseForeign(e.unmerge())
	}
	if !parsed {
		entry = &saysNothing
	}
	concerns := election.Concerns(entry)
	if concerns {
		s = e.findOrAddStream()
	} else if s == nil || !s.hasElection() {
		return false
	}

	// The time at which a line was read, unlike a runtime's stamp, proves no recovery.
	p := e.streams.use(s, s.pid)
	if at := timeOf(entry); concerns || at != noTime || e.record.stamped() {
		found.status = e.observe(p, entry, at)
	} else if !p.rereading {
		if p.standing == nil { // restored, and not observed since
			p.standing = e.writer.standingOf(p.election)
		}
		found.status = &p.standing.Status
	}

	// Without one of these, a second pass could not tell that the record is done.
	status, omitted := found.status, e.options.omitted
	return status != nil && (status.State != election.Unknown && !omitted.has(fieldState) ||
		status.Event != "" && !omitted.has(fieldEvent))
}
