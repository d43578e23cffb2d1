package e2e

import (
	"slices"
	"testing"

	"kalo/e2e/harness"
)

func TestTheDefaultPromptAndToolsAreUnderTenKilobytes(t *testing.T) {
	t.Parallel()
	k := harness.New(t)
	model := k.Script(harness.Rules("Hello => Hi."))
	k.Setenv("KALO_SEARCH_PROVIDER", "searxng")
	k.Setenv("KALO_SEARCH_URL", model.URL)
	k.Start()
	k.Ask("s", "Hello")
	if request := model.Requests()[0]; len(request.Body) >= 10_000 || !slices.Contains(request.Tools, "web_search") {
		t.Errorf("the first request has %d bytes, with the tools %v", len(request.Body), request.Tools)
	}
}
