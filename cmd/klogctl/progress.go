package main

import (
	"fmt"
	"io"
	"time"
)

// progress tells how much has been read, once the reading has taken a while.
// On a terminal it rewrites one line; elsewhere it adds a line now and then.
type progress struct {
	out      io.Writer
	terminal bool
	now      func() time.Time

	total, done int64 // total is 0 if it is not known
	due         time.Time
	shown       bool
}

func newProgress(out io.Writer) *progress {
	return &progress{out: out, terminal: isTerminal(out), now: time.Now, due: time.Now().Add(time.Second)}
}

// start counts anew, towards a total.
func (p *progress) start(total int64) { p.total, p.done = total, 0 }

func (p *progress) counting(input io.Reader) io.Reader { return countingReader{input, p} }

type countingReader struct {
	input    io.Reader
	progress *progress
}

func (c countingReader) Read(b []byte) (int, error) {
	n, err := c.input.Read(b)
	c.progress.advance(n)
	return n, err
}

func (p *progress) advance(bytes int) {
	const megabyte = 1e6
	p.done += int64(bytes)
	if p.done < megabyte || p.now().Before(p.due) {
		return
	}
	text := fmt.Sprintf("klogctl: read %d MB", p.done/megabyte)
	if p.total >= p.done {
		text += fmt.Sprintf(" of %d (%d%%)", p.total/megabyte, 100*p.done/p.total)
	}
	if p.terminal {
		fmt.Fprint(p.out, "\r\x1b[K", text)
		p.due, p.shown = p.now().Add(200*time.Millisecond), true
	} else {
		fmt.Fprintln(p.out, text)
		p.due = p.now().Add(10 * time.Second)
	}
}

func (p *progress) clear() {
	if p.shown {
		fmt.Fprint(p.out, "\r\x1b[K")
		p.shown = false
	}
}
