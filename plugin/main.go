// Command plugin is built with -buildmode=c-shared into flb-filter_klog.so. It is
// the edge between Fluent Bit and the pure Go in the packages below it.
//
// The one library has two ways in: the native filter klog (register.c), and,
// when it is loaded under a name that does not start with "flb-", the Go output
// klog_forward (output.go).
package main

// #cgo CFLAGS: -Wall
// #cgo LDFLAGS: -ldl -lpthread
import "C"

import (
	"os"
	"runtime/debug"
)

// Only election lines and new streams make garbage. By default Go would let
// 4 MB of it gather on every node before it collects.
func init() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(25)
	}
}

func main() {}
