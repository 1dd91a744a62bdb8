package parser_test

import (
	"fmt"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/parser"
)

func ExampleParser_Parse() {
	var p parser.Parser
	entry, ok := p.Parse([]byte(`E0310 09:00:00.000001       1 sync.go:40] "Sync failed" err="timeout" pod="shop/web-0" tries=3`))
	if !ok {
		return
	}
	fmt.Printf("%v at %s:%d: %s (%s)\n", entry.Severity, entry.File, entry.Line, entry.Message, entry.Err)
	for _, pair := range entry.Pairs {
		fmt.Printf("%s is %s\n", pair.Key, pair.Value)
	}
	// Output:
	// error at sync.go:40: Sync failed (timeout)
	// pod is shop/web-0
	// tries is 3
}

func ExampleParser_Parse_json() {
	var p parser.Parser
	entry, _ := p.Parse([]byte(`{"ts":1773133200000.5,"msg":"Bound","v":2,"pod":{"name":"web-0","namespace":"shop"}}`))
	fmt.Printf("%v %v %s %s\n", entry.Time, entry.Severity, entry.Message, entry.Value("pod"))
	// Output: 2026-03-10 09:00:00.0005 +0000 UTC info Bound shop/web-0
}

func ExampleClock_In() {
	var p parser.Parser
	entry, _ := p.Parse([]byte("I1231 23:59:59.900000       1 main.go:7] tick"))
	readAt := time.Date(2026, time.January, 1, 0, 0, 2, 0, time.UTC)
	fmt.Println(entry.Clock.In(time.UTC, readAt))
	// Output: 2025-12-31 23:59:59.9 +0000 UTC
}

func ExampleFollower() {
	var p parser.Parser
	var follower parser.Follower
	for _, text := range []string{
		`E0310 09:00:00.000001       1 sync.go:40] "Sync failed" err=<`,
		"\tdisk full",
		"\tgiving up",
		" >",
	} {
		line := []byte(text)
		if follower.Continues(line) {
			entry := p.ParseContinuation(&follower, line)
			fmt.Printf("%v %v %q\n", entry.Format, entry.Severity, entry.Err)
		} else if entry, ok := p.Parse(line); ok {
			follower.Begin(entry, line)
		}
	}
	// Output:
	// continuation error ""
	// continuation error ""
	// continuation error "disk full\ngiving up"
}
