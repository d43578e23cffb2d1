package market

import (
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"kalo/internal/jsonfile"
	"kalo/internal/market/source"
)

// A fallback is seldom asked, so a slip in one would otherwise show only on the day that it is needed.
func TestEveryEndpointAloneGivesAllItsFields(t *testing.T) {
	w := newWorld(t)
	catalog, err := source.BuiltIn()
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range catalog.Sources {
		endpoints := slices.Concat(s.Endpoints, s.History)
		if s.ID == "stock_audit" {
			endpoints = endpoints[:1] // the others are for other types of company
		}
		for _, e := range endpoints {
			w.override(jsonfile.Encode(source.Source{ID: s.ID, Endpoints: []source.Endpoint{e}}))
			reading := gjson.Parse(w.run("get " + s.ID))
			empty := reading.Get("values.#").Int()+reading.Get("rows.#").Int() == 0
			if empty || reading.Get("check.status").Str != "ok" || reading.Get("values.#(undated==true)").Exists() {
				t.Errorf("%s gave %.300s", e.URL, reading.Raw)
			}
		}
	}
}

func TestAFallbackWithoutFieldsIsReadAsTheOneBeforeButGetsNoHeader(t *testing.T) {
	w := newWorld(t)
	w.replay.Fail("first.test")
	w.replay.Answer("second.test", `{"usd": 3000}`)
	w.override(`{"id": "eth", "endpoints": [{"url": "https://first.test/", "headers": {"X-Key": "hush"}, "fields": {"eth": {"path": "usd"}}},
		{"url": "https://second.test/"}]}`)
	w.want(w.run("get eth"), value("eth", "value"), "3000", value("eth", "via"), `"second.test"`)
	catalog, _ := w.client.Open()
	if s, err := catalog.Find("eth"); err != nil || s.Endpoints[1].Headers != nil {
		t.Errorf("the source is %+v, %v", s, err)
	}
}
