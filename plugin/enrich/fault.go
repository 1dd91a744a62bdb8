//go:build faultinject

package enrich

import "github.com/fluentbitklog/fluent-bit-klog/parser"

// injectFault lets the tests provoke a fault with a log line. It is built only
// with the tag faultinject, which no release has.
func injectFault(entry *parser.Entry) {
	if entry == nil {
		return
	}
	switch string(entry.Message) {
	case "injected fault: panic":
		panic("injected fault")
	case "injected fault: nil dereference":
		nowhere.pid++
	}
}

var nowhere *process
