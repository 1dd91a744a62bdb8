package stream

import "time"

// Dating says where a line's time is from.
type Dating uint8

// The datings.
const (
	Printed  Dating = iota // the line's own
	Ahead                  // the line's own, but later than its record allows
	Borrowed               // the record's, as the line has none
)

const (
	// leap is a silence so long that the line after it may be misdated. No time zone explains it.
	leap = 14 * time.Hour / time.Microsecond
	// minStep is the least that a clock is taken to have been set back by.
	minStep = 10 * time.Minute / time.Microsecond
	// maxDelay is how soon a line must be read to count as just written.
	maxDelay = time.Minute / time.Microsecond
)

// agentClock is read once a chunk at most, since every line of an old file asks it.
type agentClock struct{ read int64 }

func (c *agentClock) now() int64 {
	if c.read == 0 {
		c.read = time.Now().UnixMicro()
	}
	return c.read
}

// doubt is the time that a suspect line has skipped. The process's next line
// shows that the suspect was misdated, if it falls inside.
type doubt struct {
	After  int64 `json:"after"`
	Before int64 `json:"before"`
}

// checkClock keeps a wrong clock from making all later lines look late. A file
// that is read late looks much the same, so it takes more than an earlier time:
// a doubt, or a line that the agent's own clock shows to be new.
func (t *Table) checkClock(p *Process, at int64, dating Dating) {
	switch {
	case dating == Ahead:
		if p.doubt == (doubt{}) {
			p.doubt.After = p.seenAt
		}
		p.doubt.Before = at - int64(minStep)
	case at > p.seenAt:
		if p.doubt = (doubt{}); p.seenAt != 0 && at-p.seenAt > int64(leap) {
			p.doubt = doubt{p.seenAt, at - int64(minStep)}
		}
	case p.doubt.After < at && at < p.doubt.Before,
		at < p.seenAt-int64(minStep) && max(at-t.clock.now(), t.clock.now()-at) < int64(maxDelay):
		p.seenAt, p.changedAt, p.restoredAt, p.doubt = at, at, 0, doubt{}
		if p.election != nil {
			p.election.Rewind(time.UnixMicro(at))
			t.changed(p, at)
		}
	}
}
