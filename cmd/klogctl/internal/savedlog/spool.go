package savedlog

import (
	"fmt"
	"io"
	"os"
	"slices"
)

// spool collects text of any length: the first limit bytes in memory, the others in a temporary file.
type spool struct {
	limit   int
	head    []byte
	file    *os.File
	spilled int64
}

func (s *spool) Write(p []byte) (int, error) {
	fits := min(len(p), s.limit-len(s.head))
	if need := len(s.head) + fits; need > cap(s.head) {
		// Doubling leaves less garbage on the way to the limit than append's small steps.
		s.head = slices.Grow(s.head, min(max(need, 2*cap(s.head)), s.limit)-len(s.head))
	}
	s.head = append(s.head, p[:fits]...)
	if fits == len(p) {
		return fits, nil
	}
	if err := s.spill(p[fits:]); err != nil {
		return fits, fmt.Errorf("a line of over %d MiB needs a temporary file: %w", s.limit>>20, err)
	}
	return len(p), nil
}

func (s *spool) spill(p []byte) (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "klogctl-"); err != nil {
			return err
		}
		// Without a name, the file goes away however the process ends.
		_ = os.Remove(s.file.Name())
	}
	n, err := s.file.Write(p)
	s.spilled += int64(n)
	return err
}

// rest returns what did not fit in head, or nil.
func (s *spool) rest() io.Reader {
	if s.file == nil {
		return nil
	}
	return io.NewSectionReader(s.file, 0, s.spilled)
}

func (s *spool) reset() {
	if s.file != nil {
		s.file.Close()
	}
	*s = spool{limit: s.limit, head: s.head[:0]}
}
