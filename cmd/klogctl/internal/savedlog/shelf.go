package savedlog

import (
	"container/list"
	"io"

	"github.com/fluentbitklog/fluent-bit-klog/parser"
)

// A shelf that is over either limit lets its stalest lines go as they are.
const (
	maxShelved      = 4096
	maxShelvedBytes = maxText + 1<<20
)

type streamKey struct{ source, output string }

// unfinished is a line, or an entry of several lines, that waits for its next part.
type unfinished struct {
	first Line // without its text
	text  spool
	place *list.Element

	doubtful bool            // a line: see unwrapped.doubtful
	follower parser.Follower // an entry: tells its continuations
	fatal    bool            // an entry: a goroutine dump may follow
	blanks   int             // an entry: empty lines since its last line
}

// shelf holds at most one unfinished line for each stream, in bounded memory.
type shelf struct {
	byStream map[streamKey]*unfinished
	byAge    list.List // of streamKey, the stalest first
	bytes    int
}

func (s *shelf) find(line *Line) *unfinished {
	return s.byStream[streamKey{line.Source, line.Output}]
}

// begin shelves an empty line with the envelope of first.
func (s *shelf) begin(first *Line) *unfinished {
	key := streamKey{first.Source, first.Output}
	u := &unfinished{first: *first, text: spool{limit: maxText + 1}, place: s.byAge.PushBack(key)}
	u.first.Text, u.first.Rest = nil, nil
	if s.byStream == nil {
		s.byStream = map[streamKey]*unfinished{}
	}
	s.byStream[key] = u
	return u
}

func (s *shelf) extend(u *unfinished, text []byte, rest io.Reader) error {
	before := len(u.text.head)
	_, err := u.text.Write(text)
	if err == nil && rest != nil {
		_, err = io.Copy(&u.text, rest)
	}
	s.bytes += len(u.text.head) - before
	s.byAge.MoveToBack(u.place)
	return err
}

func (s *shelf) release(u *unfinished, emit func(*Line) error) error {
	delete(s.byStream, s.byAge.Remove(u.place).(streamKey))
	s.bytes -= len(u.text.head)
	defer u.text.reset()
	u.first.Text, u.first.Rest = u.text.head, u.text.rest()
	return emit(&u.first)
}

func (s *shelf) trim(emit func(*Line) error) error {
	return s.releaseDownTo(maxShelved, emit)
}

func (s *shelf) releaseAll(emit func(*Line) error) error {
	return s.releaseDownTo(0, emit)
}

func (s *shelf) releaseDownTo(count int, emit func(*Line) error) error {
	for len(s.byStream) > count || s.bytes > maxShelvedBytes {
		if err := s.release(s.byStream[s.byAge.Front().Value.(streamKey)], emit); err != nil {
			return err
		}
	}
	return nil
}

// discard closes the temporary files of lines that an error left behind.
func (s *shelf) discard() {
	for _, u := range s.byStream {
		u.text.reset()
	}
}
