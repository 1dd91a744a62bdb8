package timeline

import "slices"

func newLease(name string) *Lease {
	return &Lease{Name: Optional(name), Terms: []*Term{}, Gaps: []Gap{}, Unobserved: []Gap{}, Overlaps: []Overlap{}, Standbys: []*Standby{}}
}

// relateTerms puts the terms of all processes in order, and finds what lies between and across them.
func (l *Lease) relateTerms() {
	slices.SortStableFunc(l.Standbys, func(a, b *Standby) int { return a.FirstSeen.Compare(b.FirstSeen.Time) })
	slices.SortStableFunc(l.Terms, func(a, b *Term) int { return a.FirstSeen.Compare(b.FirstSeen.Time) })
	l.dropCopies()
	var latest *Term // of the terms so far, the one that reaches furthest
	for i, term := range l.Terms {
		if i+1 < len(l.Terms) {
			term.yieldTo(l.Terms[i+1])
		}
		if latest != nil && term.FirstSeen.After(latest.LastSeen.Time) {
			gap := Gap{between(latest.LastSeen, term.FirstSeen), latest, term}
			if latest.End.IsZero() || term.Start.IsZero() {
				l.Unobserved = append(l.Unobserved, gap)
			} else {
				l.Gaps = append(l.Gaps, gap)
			}
		}
		if latest == nil || !term.LastSeen.Before(latest.LastSeen.Time) {
			latest = term
		}
		l.findOverlaps(term, l.Terms[i+1:])
	}
	slices.SortStableFunc(l.Overlaps, func(a, b Overlap) int { return a.Start.Compare(b.Start.Time) })
}

// yieldTo takes a restart, not an overlap, to explain lines that follow the
// next term's start, if the log fell silent before that start.
func (t *Term) yieldTo(next *Term) {
	for _, end := range t.possibleEnds {
		if next.FirstSeen.Before(t.LastSeen.Time) && !end.Time.After(next.FirstSeen.Time) {
			t.LastSeen, t.EndLines = later(t.FirstSeen, end.Time), []Evidence{end}
		}
	}
}

// findOverlaps goes by when each term was seen, so an unseen end makes no overlap.
func (l *Lease) findOverlaps(term *Term, following []*Term) {
	for _, other := range following {
		if !other.FirstSeen.Before(term.LastSeen.Time) {
			return
		}
		end := term.LastSeen
		if other.LastSeen.Before(end.Time) {
			end = other.LastSeen
		}
		if other.Process != term.Process && end.After(other.FirstSeen.Time) {
			l.Overlaps = append(l.Overlaps, Overlap{between(other.FirstSeen, end), [2]string{term.Process, other.Process}, [2]*Term{term, other}})
		}
	}
}

// dropCopies keeps one term where a folder holds the same log twice, as when it
// was saved again later. The copies would otherwise overlap each other.
func (l *Lease) dropCopies() {
	kept := l.Terms[:0]
	var open []*Term
	dropped := map[string][]*Term{}
	for _, term := range l.Terms {
		open = slices.DeleteFunc(open, func(t *Term) bool { return t.LastSeen.Before(term.FirstSeen.Time) })
		i := slices.IndexFunc(open, term.isCopyOf)
		if i < 0 {
			kept, open = append(kept, term), append(open, term)
			continue
		}
		original := open[i]
		if term.LastSeen.After(original.LastSeen.Time) && !term.Start.IsZero() {
			*original, *term = *term, *original
		} else if term.LastSeen.After(original.LastSeen.Time) {
			original.takeEndOf(term)
		}
		dropped[term.Process] = append(dropped[term.Process], term)
	}
	l.Terms = kept
	l.Standbys = slices.DeleteFunc(l.Standbys, func(s *Standby) bool {
		return slices.ContainsFunc(dropped[s.Process], func(t *Term) bool { return t.Start.Equal(s.LastSeen.Time) })
	})
}

// isCopyOf reports whether the terms, which touch in time, begin or end at the
// same microsecond, and nothing tells them apart.
func (t *Term) isCopyOf(other *Term) bool {
	differ := func(a, b Time) bool { return !a.IsZero() && !b.IsZero() && !a.Equal(b.Time) }
	if t.Process == other.Process || differ(t.Start, other.Start) || differ(t.End, other.End) ||
		t.Identity != "" && other.Identity != "" && t.Identity != other.Identity {
		return false
	}
	return t.FirstSeen.Equal(other.FirstSeen.Time) || !t.End.IsZero() && t.End.Equal(other.End.Time)
}

func (t *Term) takeEndOf(other *Term) {
	t.End, t.EndReason, t.Cause, t.LastSeen, t.EndLines, t.Failures = other.End, other.EndReason, other.Cause, other.LastSeen, other.EndLines, other.Failures
}
