package main

// #include "host.h"
import "C"

import (
	"fmt"
	"runtime/debug"
	"sync"
	"time"
)

type level int

const (
	levelError level = C.HOST_LOG_ERROR
	levelWarn  level = C.HOST_LOG_WARN
	levelInfo  level = C.HOST_LOG_INFO
)

const (
	// quietPeriod follows each warning that could come with every chunk. Fluent
	// Bit's own log is often one of its inputs.
	quietPeriod = 10 * time.Second
	// maxMessageBytes is within what the host's logger prints whole.
	maxMessageBytes = 3500
)

// logger writes to Fluent Bit's log.
type logger struct {
	name    string
	level   level
	pending chan string

	mu         sync.Mutex
	quietUntil time.Time
	suppressed int
}

func newLogger(name string, level level) *logger {
	return &logger{name: name, level: level, pending: make(chan string, 16)}
}

// now logs a message. It must be called during a call from the host, whose
// logger works only on its own threads. Errors explain a failed start-up, so no
// log level hides them.
func (l *logger) now(level level, message string) {
	if level > max(l.level, levelError) {
		return
	}
	text := C.CString("[" + l.name + "] " + message[:min(len(message), maxMessageBytes)])
	defer C.host_free_string(text)
	C.host_log(C.int(level), text)
}

// later keeps a warning for the next flush. Any goroutine may call it.
func (l *logger) later(message string) {
	select {
	case l.pending <- message:
	default:
	}
}

func (l *logger) flush() {
	for len(l.pending) > 0 {
		select {
		case message := <-l.pending:
			l.now(levelWarn, message)
		default: // another thread took it
		}
	}
}

// limited logs a warning, unless there was one a moment ago.
func (l *logger) limited(message string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Now().Before(l.quietUntil) {
		l.suppressed++
		return
	}
	if l.suppressed > 0 {
		message = fmt.Sprintf("(%d warnings since the last were not logged) %s", l.suppressed, message)
	}
	l.quietUntil, l.suppressed = time.Now().Add(quietPeriod), 0
	l.now(levelWarn, message)
}

func (l *logger) untouched(err error) {
	l.limited("a chunk passes untouched: " + err.Error())
}

// contain, when deferred, keeps a panic from ending the host.
func (l *logger) contain() {
	if fault := recover(); fault != nil {
		l.limited(fmt.Sprintf("panic: %v\n%s", fault, debug.Stack()))
	}
}
