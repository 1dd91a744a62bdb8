package stream

import (
	"bytes"
	"regexp"
)

const dnsLabel = `([a-z0-9-]{1,63})`

// The kubelet's log files, as tail puts their paths into a tag. Kubernetes allows
// no underscore in a name, so a pod cannot make its own look like another's.
var kubeletTags = []*regexp.Regexp{
	regexp.MustCompile(`_` + dnsLabel + `_` + dnsLabel + `-[0-9a-f]{64}\b`),
	regexp.MustCompile(`containers\.[^_]+_` + dnsLabel + `_` + dnsLabel + `-[0-9a-z]+\.log$`),
	regexp.MustCompile(`pods\.` + dnsLabel + `_[^_]+_[^_.]+\.` + dnsLabel + `\.\d+\.log`),
}

// SourceInTag returns the namespace and the container that a tag names, or nil.
func SourceInTag(tag []byte) (namespace, container []byte) {
	if bytes.Count(tag, []byte("_")) < 2 {
		return nil, nil
	}
	for _, pattern := range kubeletTags {
		if match := pattern.FindSubmatch(tag); match != nil {
			return match[1], match[2]
		}
	}
	return nil, nil
}
