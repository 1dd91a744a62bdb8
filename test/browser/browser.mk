.PHONY: test-browser

test-browser: build ## Check the timeline page's types, and try it in Chromium (after .ci/install-browser)
	npx --yes --package typescript@5.9.3 tsc --project cmd/klogctl/internal/report/page
	go -C test/browser test -count=1 ./...
