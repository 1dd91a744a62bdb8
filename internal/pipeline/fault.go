//go:build faultinject

package pipeline

import "github.com/fluentbitklog/fluent-bit-klog/parser"

// injectFault lets the tests provoke a fault with a log line. It is built only
// with the tag faultinject, which no release has.
func injectFault(entry *parser.Entry) {
	switch string(entry.Message) {
	case "injected fault: panic":
		panic("injected fault")
	case "injected fault: nil dereference":
		nowhere.Time++
	}
}

var nowhere *Result
