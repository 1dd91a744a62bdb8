//go:build faultinject

package enrich

// injectFault lets the tests provoke a fault with a log line. It is built only
// with the tag faultinject, which no release has.
func injectFault(found *finding) {
	if found.entry == nil {
		return
	}
	switch string(found.entry.Message) {
	case "injected fault: panic":
		panic("injected fault")
	case "injected fault: nil dereference":
		nowhere.pid++
	}
}

var nowhere *process
