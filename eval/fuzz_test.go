package eval

import (
	"io/fs"
	"path"
	"strings"
	"testing"
)

func FuzzADatasetIsSoundOrItsErrorNamesIt(f *testing.F) {
	f.Add(`{"id":"r","stage":"route_command","input":"a","expect":{"tool_name":["x"]},"judge":{"tool_name":"one_of"}}`)
	f.Add("// mine\r\n" + `{"id":"t","stage":"task","input":"a","files":{"d/a":"1"},"unchanged":["d/a"],"checks":[{"command":"true"}],}`)
	f.Add(`{"id"：`)
	f.Fuzz(func(t *testing.T, dataset string) {
		cases, err := Parse("mine.jsonl", strings.NewReader(dataset))
		if err != nil && !strings.HasPrefix(err.Error(), "mine.jsonl") || err == nil && len(cases) == 0 {
			t.Fatalf("%q gives %v, %v", dataset, cases, err)
		}
		for _, c := range cases {
			for name := range c.Files {
				if !fs.ValidPath(path.Clean(name)) {
					t.Errorf("%q would be written outside the workspace", name)
				}
			}
			for _, field := range c.fields() {
				if c.Stage == StageRoute && c.Judge[field].judge(nil, c.Expect[field]) == "" {
					t.Errorf("%s has no verdict", field)
				}
			}
		}
	})
}
