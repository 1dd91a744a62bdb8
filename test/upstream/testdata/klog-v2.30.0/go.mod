module fixtures

go 1.26.0

require (
	github.com/go-logr/logr v1.2.0
	k8s.io/klog/v2 v2.30.0
)
