package pipeline

import (
	"cmp"
	"strings"

	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
)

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
