package pipeline

import (
	"cmp"
	"strings"

	"github.com/fluentbitklog/fluent-bit-klog/internal/stream"
	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
)

// sourceOf names a record's writer by its keys, or else by its tag.
func sourceOf(found *finding) Source {
	source := found.Keys.Source()
	if len(source.Namespace) == 0 || len(source.Container) == 0 {
		namespace, container := stream.SourceInTag(found.Tag)
		if len(source.Namespace) == 0 {
			source.Namespace = namespace
		}
		if len(source.Container) == 0 {
			source.Container = container
		}
	}
	return source
}

// programOf returns the program that a record's source names, or nil.
func programOf(source Source) *election.Program {
	switch {
	case len(source.Container) > 0:
		return election.ProgramOf(containerOf(source))
	case len(source.Unit)+len(source.Identifier) > 0:
		return cmp.Or(election.ProgramOf("", string(source.Unit)), election.ProgramOf("", string(source.Identifier)))
	case len(source.Path) > 0:
		return election.ProgramOfPath(string(source.Path))
	}
	return nil
}

// containerOf also reads k8s_CONTAINER_POD_NAMESPACE_UID_N, a pod's container in Docker.
func containerOf(source Source) (namespace, name string) {
	name = strings.TrimPrefix(string(source.Container), "/")
	if parts := strings.Split(name, "_"); len(parts) == 6 && parts[0] == "k8s" {
		return parts[3], parts[1]
	}
	return string(source.Namespace), name
}
