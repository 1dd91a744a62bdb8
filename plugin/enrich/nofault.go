//go:build !faultinject

package enrich

func injectFault(*finding) {}
