.PHONY: test-sinks

test-sinks: build ## Run deploy/ against real servers on loopback (after .ci/install-sinks)
	go test -tags sinks -count=1 -timeout 30m -v ./test/sinks
