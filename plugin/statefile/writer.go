package statefile

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// Save waits for the disk for at most maxWait at once, and for at most one
	// part in waitShare of all time.
	maxWait   = 250 * time.Millisecond
	waitShare = 50

	// After a write the writer rests restFactor times as long, so that constant
	// change cannot keep a core busy.
	restFactor = 4
	retryDelay = 2 * time.Second
	closeWait  = 3 * time.Second
)

// writer is the part of a File that writes in the background.
type writer struct {
	wake    chan struct{}
	hurry   chan struct{} // ends the rest after a write
	closing chan struct{}
	done    chan struct{}
	// abandoned is set if Close did not wait. The path may have a new owner.
	abandoned atomic.Bool

	mu       sync.Mutex
	next     chan struct{} // closed when the next write to start has ended; nil if none is due
	patience time.Duration // how long Save may wait
	measured time.Time     // when patience was last worked out
}

// Start begins to write what encode returns, whenever Save asks for it.
func (f *File) Start(encode func() ([]byte, error)) {
	f.wake, f.closing, f.done = make(chan struct{}, 1), make(chan struct{}), make(chan struct{})
	f.hurry = make(chan struct{}, 1)
	f.patience, f.measured = maxWait, time.Now()
	go f.run(encode)
}

// Save has the file written, and waits for that if the disk is quick. The wait
// matters: once a filter returns, tail records that it has read the lines, and
// after a kill it will not read again the line that won a lease.
func (f *File) Save() {
	written := f.request()

	f.mu.Lock()
	now := time.Now()
	f.patience, f.measured = min(maxWait, f.patience+now.Sub(f.measured)/waitShare), now
	patience := f.patience
	f.mu.Unlock()

	if patience < time.Millisecond {
		return
	}
	if patience >= maxWait/4 { // spend it on the write, not on the writer's rest
		select {
		case f.hurry <- struct{}{}:
		default:
		}
	}
	select {
	case <-written:
	case <-time.After(patience):
	}
	f.mu.Lock()
	f.patience -= time.Since(now)
	f.mu.Unlock()
}

func (f *File) request() <-chan struct{} {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.next == nil {
		f.next = make(chan struct{})
		f.wake <- struct{}{} // has room, as run takes it before it clears next
	}
	return f.next
}

func (f *File) run(encode func() ([]byte, error)) {
	defer close(f.done)
	failing := false
	for {
		select {
		case <-f.wake:
		case <-f.closing:
			if len(f.wake) == 0 {
				return
			}
			<-f.wake
		}
		last := f.isClosing()
		start := time.Now()
		err := f.write(encode)
		rest := time.Since(start) * restFactor
		hurry := f.hurry
		if err != nil {
			hurry = nil
			if !failing {
				f.warn(fmt.Sprintf("state_file %s cannot be written (%v); filtering goes on, and the write is retried", f.path, err))
			}
			f.request()
			rest = retryDelay
		}
		if failing = err != nil; last {
			return
		}
		select {
		case <-time.After(rest):
		case <-hurry:
		case <-f.closing:
		}
	}
}

func (f *File) write(encode func() ([]byte, error)) (err error) {
	f.mu.Lock()
	written := f.next
	f.next = nil
	f.mu.Unlock()
	defer close(written)
	defer func() {
		if fault := recover(); fault != nil { // it would end Fluent Bit
			err = fmt.Errorf("panic: %v", fault)
		}
	}()

	data, err := encode()
	if err != nil || f.abandoned.Load() {
		return err
	}
	return f.save(f.path, data)
}

func (f *File) isClosing() bool {
	select {
	case <-f.closing:
		return true
	default:
		return false
	}
}

func (f *File) stop() {
	if f.closing == nil {
		return
	}
	close(f.closing)
	select {
	case <-f.done:
	case <-time.After(closeWait):
		f.abandoned.Store(true)
		f.warn(fmt.Sprintf("state_file %s is still being written; not waiting for it", f.path))
	}
}
