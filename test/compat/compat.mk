APIDIFF := dist/tools/apidiff-v0.0.0-20261009195045-ca0d7ba23607
# The released names, kept as a file because a shallow clone lacks the commit.
# In a checkout of a release, `GOFLAGS=-trimpath apidiff -m -w FILE MODULE` writes it.
RELEASED_API := test/compat/testdata/api-4f2bfd2.zip

.PHONY: test-api

# apidiff exits with 0 whatever it finds.
test-api: $(APIDIFF) ## Check that every released Go name is still there and unchanged
	@report=$$($(APIDIFF) -m -incompatible $(RELEASED_API) $(MODULE) 2>&1) || { echo "$$report" >&2; exit 1; }; \
	if echo "$$report" | grep -v -e '^Ignoring internal package ' -e '^$$' >&2; then \
		echo 'These changes break programs that were written against the release.' >&2; exit 1; \
	fi

dist/tools/apidiff-%:
	GOBIN=$(abspath dist/tools) go install golang.org/x/exp/cmd/apidiff@$*
	mv dist/tools/apidiff $@
