MODULE  := github.com/fluentbitklog/fluent-bit-klog
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
LDFLAGS := -s -w -X $(MODULE)/internal/version.Version=$(VERSION)

.DEFAULT_GOAL := build
.PHONY: build help clean

build: ## Build the plugin and klogctl into dist/
	CGO_ENABLED=1 go build -trimpath -ldflags '$(LDFLAGS)' -buildmode=c-shared -o dist/flb-filter_klog.so ./plugin
	@rm -f dist/flb-filter_klog.h
	ln -sf flb-filter_klog.so dist/out_klog_forward.so
	CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)' -o dist/klogctl ./cmd/klogctl

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  %-12s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

clean: ## Remove dist/
	rm -rf dist

-include build/dist.mk test/sinks/sinks.mk
