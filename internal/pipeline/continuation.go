package pipeline

import (
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/internal/option"
	"github.com/fluentbitklog/fluent-bit-klog/internal/stream"
	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
)

// maxAdjacentGap is how soon a runtime stamps the lines of one write.
const maxAdjacentGap = 5 * time.Millisecond

// follow makes the entry just found the one that later lines may continue.
func (p *Pipeline) follow(found *finding, process *stream.Process) {
	stdout, takesAdjacent := found.origin.Stdout, p.takesAdjacent(found)
	if !takesAdjacent && !found.entry.MayContinue() {
		p.streams.EndEntry(found.stream, stdout)
		return
	}
	open := p.streams.BeginEntry(process, stdout, found.Tag, found.entry, found.Text)
	open.Time, open.LastLine, open.HasEvent = found.time, found.Time, found.event != ""
	if status := found.status; status != nil {
		open.Status.State, open.Status.Lease, open.Status.Leases, open.Status.Held = status.State, status.Lease, status.Leases, status.Held
	} else {
		open.Status = election.Status{}
	}
	if !takesAdjacent && !open.Follower.Open() {
		p.streams.EndEntry(found.stream, stdout)
	}
}

func (p *Pipeline) takesAdjacent(found *finding) bool {
	return p.config.AdjacentLines && found.origin.Stamped
}

// examineContinuation reports whether a line in no chosen format belongs to the entry before it.
func (p *Pipeline) examineContinuation(found *finding) bool {
	open := found.stream.Entry(found.origin.Stdout)
	if open == nil {
		return false
	}
	continues := p.streams.Continues(open, found.Text)
	if continues {
		found.entry = p.parser.ParseContinuation(&open.Follower, found.Text)
	} else if gap := time.Duration(found.Time-open.LastLine) * time.Microsecond; p.takesAdjacent(found) && gap.Abs() <= maxAdjacentGap {
		found.entry, continues = p.parser.ParseAdjacent(&open.Follower, found.Text)
	}
	if !open.Follower.Open() && (!continues || !p.takesAdjacent(found)) {
		p.streams.EndEntry(found.stream, found.origin.Stdout)
	}
	if !continues {
		return false
	}

	found.time, found.status, open.LastLine = open.Time, &open.Status, found.Time
	if found.entry.Message == nil {
		return true
	}
	// An error of several lines gives its cause and lease only on the last.
	process := p.useProcess(found, found.stream, open.PID)
	if p.config.Leader != option.LeaderOff && election.Concerns(found.entry) {
		found.status = p.observe(found, process, found.entry, open.Time)
	}
	if !open.HasEvent {
		p.findEvent(found, process)
	}
	return true
}
