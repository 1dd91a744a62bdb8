// Package upstream tests the parser and the election against the libraries that
// write the logs: klog, Kubernetes' JSON logger, client-go, zap, logrus, slog and
// capnslog. It is a module of its own, so that the product does not depend on them.
package upstream
