module fixtures

go 1.26.0

require (
	github.com/go-logr/logr v0.1.0
	k8s.io/klog v1.0.0
)
