package report

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/cmd/klogctl/internal/timeline"
)

//go:embed page.html page.css page.js
var pageFiles embed.FS

// HTML writes a page that needs no other file. File names are given below root.
func HTML(out io.Writer, t *timeline.Timeline, root string) error {
	layout, err := template.New("page.html").Funcs(template.FuncMap{"printable": Printable}).ParseFS(pageFiles, "page.html")
	if err != nil {
		return err
	}
	style, err := pageFiles.ReadFile("page.css")
	if err != nil {
		return err
	}
	script, err := pageFiles.ReadFile("page.js")
	if err != nil {
		return err
	}
	p := newPage(t, root)
	p.Style, p.Script = template.CSS(style), template.JS(script)
	return layout.Execute(out, p)
}

type page struct {
	Style  template.CSS
	Script template.JS

	Summary  string
	Advice   string
	Findings []finding
	Leases   []chart
	Details  []*detail

	// The common time axis: its start in Unix milliseconds, and its length in seconds.
	Origin int64
	Span   float64

	clock
	root string
}

// chart is one lease: a lane for each process, under one for the lease as a whole.
type chart struct {
	Name  string
	Class string
	Whole lane
	Lanes []*lane
	Terms []termRow
}

type lane struct {
	Name, Process string
	Marks         []mark
	start         timeline.Time
}

// mark is a bar or, with no length, a symbol. It links to its detail.
type mark struct {
	Class      string
	Start, End float64 // seconds from the origin
	Label      string
	Detail     *detail
}

type termRow struct {
	Process, Identity, From, To, Led, Waited, Ending string
	Tone                                             tone
	Detail                                           *detail
}

// detail is the panel that a click opens.
type detail struct {
	ID, Title, Facts string
	Start, End       float64
	Lines            []detailLine
}

type detailLine struct{ Place, Text string }

func newPage(t *timeline.Timeline, root string) *page {
	if len(t.Leases) == 0 {
		return &page{Summary: nothingFound(t), Advice: nothingFoundAdvice(t)}
	}
	from, to := extent(t.Leases...)
	p := &page{Findings: findings(t), clock: newClock(from, to), root: root}
	p.Summary = count(t.Files, "file", "files") + ", " + count(t.Lines, "line", "lines")
	if from.IsZero() {
		return p
	}
	until := strings.TrimPrefix(to.Format(time.DateTime), from.Format(time.DateOnly+" "))
	p.Summary = fmt.Sprintf("%s to %s UTC · %s", from.Format(time.DateTime), until, p.Summary)
	margin := max(to.Sub(from)/40, time.Second)
	p.Origin, p.Span = from.Add(-margin).UnixMilli(), to.Sub(from).Seconds()+2*margin.Seconds()
	for _, l := range t.Leases {
		if len(l.Terms)+len(l.Standbys) > 0 {
			p.Leases = append(p.Leases, p.chart(l))
		}
	}
	return p
}

func (p *page) offset(t timeline.Time) float64 { return float64(t.UnixMilli()-p.Origin) / 1000 }

func (p *page) detail(title string, start, end timeline.Time, facts []string, evidence ...[]timeline.Evidence) *detail {
	d := &detail{ID: fmt.Sprintf("e%d", len(p.Details)+1), Title: title, Facts: strings.Join(facts, " · "), Start: p.offset(start), End: p.offset(end)}
	lines := slices.Concat(evidence...)
	slices.SortStableFunc(lines, func(a, b timeline.Evidence) int { return a.Time.Compare(b.Time.Time) })
	for _, e := range slices.Compact(lines) {
		d.Lines = append(d.Lines, detailLine{place(e, p.root), e.Text})
	}
	p.Details = append(p.Details, d)
	return d
}

func (l *lane) bar(class, label string, d *detail) {
	l.Marks = append(l.Marks, mark{"bar " + class, d.Start, d.End, label, d})
}

func (p *page) chart(l *timeline.Lease) chart {
	c := chart{Name: leaseName(l)}
	names, lanes := shortNames(l), map[string]*lane{}
	laneOf := func(process string, start timeline.Time) *lane {
		if lanes[process] == nil {
			lanes[process] = &lane{Name: names[process], Process: process, start: start}
			c.Lanes = append(c.Lanes, lanes[process])
		}
		if start.Before(lanes[process].start.Time) {
			lanes[process].start = start
		}
		return lanes[process]
	}
	for _, s := range l.Standbys {
		p.drawStandby(laneOf(s.Process, s.FirstSeen), s)
	}
	for _, t := range l.Terms {
		d := p.drawTerm(laneOf(t.Process, t.FirstSeen), t)
		c.Whole.bar("held", "", d)
		row := termRow{names[t.Process], string(t.Identity), p.at(t.Start), p.at(t.End), led(t), waited(t), ending(t), plain, d}
		if t.EndReason == timeline.Lost {
			row.Tone = bad
		}
		c.Terms = append(c.Terms, row)
	}
	p.drawBetweenTerms(&c.Whole, l)
	switch {
	case len(l.Terms) > 3*len(c.Lanes):
		c.Class = "many-terms"
	case len(c.Lanes) > 12:
		c.Class = "many-lanes"
	}
	slices.SortStableFunc(c.Lanes, func(a, b *lane) int { return a.start.Compare(b.start.Time) })
	return c
}

func (p *page) period(start, end timeline.Time) string { return p.at(start) + " to " + p.at(end) }

func (p *page) drawStandby(l *lane, s *timeline.Standby) {
	facts := []string{p.period(s.FirstSeen, s.LastSeen), duration(secondsBetween(s.FirstSeen, s.LastSeen))}
	if s.Errors > 0 {
		facts = append(facts, withCause(count(s.Errors, "error", "errors"), s.Cause))
	}
	if s.Outcome != timeline.Unseen {
		facts = append(facts, "then "+string(s.Outcome))
	}
	l.bar("standby", "standby", p.detail(s.Process+": standby", s.FirstSeen, s.LastSeen, facts, s.Lines))
}

var endSymbols = map[timeline.Outcome]string{timeline.Lost: "✕", timeline.Stopped: "■", timeline.Unseen: "?"}

func (p *page) drawTerm(l *lane, t *timeline.Term) *detail {
	facts := []string{p.period(t.Start, t.End), "led " + led(t), "waited " + waited(t)}
	if t.Identity != "" {
		facts = append(facts, "as "+string(t.Identity))
	}
	evidence := [][]timeline.Evidence{t.StartLines}
	for _, f := range t.Failures {
		if f.Outcome != timeline.Recovered {
			evidence = append(evidence, f.Lines)
		}
	}
	d := p.detail(t.Process+": "+ending(t), t.FirstSeen, t.LastSeen, facts, append(evidence, t.EndLines)...)
	class := "leader"
	if t.Start.IsZero() {
		class += " open-start"
	}
	l.bar(class, "", d)
	caption := mark{"bar caption", d.Start, d.End, "led " + led(t), d}
	if len(t.Failures) > 0 {
		caption.End = p.offset(t.Failures[0].Start)
	}
	l.Marks = append(l.Marks, caption)
	for _, f := range t.Failures {
		// A recovery is noticed at the next line, which may be hours later.
		end := f.LastError
		if f.Outcome != timeline.Recovered {
			end = t.LastSeen
		}
		outcome := failureOutcome(f)
		if f.Inferred {
			outcome += ", as a later line shows the process still at work"
		}
		facts := []string{p.period(f.Start, end), count(f.Errors, "error", "errors"), outcome}
		l.bar("failing", "", p.detail(withCause(t.Process+": renewals failed", f.Cause), f.Start, end, facts, f.Lines))
	}
	l.Marks = append(l.Marks, mark{"end " + string(t.EndReason), d.End, d.End, endSymbols[t.EndReason], d})
	return d
}

func (p *page) drawBetweenTerms(whole *lane, l *timeline.Lease) {
	draw := func(class, label, title string, i timeline.Interval, evidence ...[]timeline.Evidence) {
		whole.bar(class, label, p.detail(title, i.Start, i.End, []string{p.period(i.Start, i.End), duration(i.Seconds)}, evidence...))
	}
	for _, gap := range l.Gaps {
		draw("gap", "none "+duration(gap.Seconds), "No leader", gap.Interval, gap.Before.EndLines[:1], gap.After.StartLines[:1])
	}
	for _, gap := range l.Unobserved {
		draw("unobserved", "not seen", "No log shows who led", gap.Interval, gap.Before.EndLines[:1], gap.After.StartLines[:1])
	}
	for _, o := range l.Overlaps {
		first, second := o.Terms[0], o.Terms[1]
		draw("overlap", "two "+duration(o.Seconds), "Overlap of "+first.Process+" and "+second.Process, o.Interval,
			first.StartLines[:1], second.StartLines[:1], first.EndLines[:1], second.EndLines[:1])
	}
}
