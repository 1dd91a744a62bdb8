//go:build !faultinject

package pipeline

import "github.com/fluentbitklog/fluent-bit-klog/parser"

func injectFault(*parser.Entry) {}
