//go:build !faultinject

package enrich

import "github.com/fluentbitklog/fluent-bit-klog/parser"

func injectFault(*parser.Entry) {}
