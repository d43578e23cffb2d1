package eval

import (
	"reflect"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"kalo/actors/tool"
	"kalo/internal/toolspec"
)

func TestRules(t *testing.T) {
	tests := []struct {
		name      string
		rule      Rule
		got, want string // JSON
		holds     bool
	}{
		{"exact forgives line ends", Exact, `"a\r\nb\n"`, `"a\nb"`, true},
		{"exact is the default, and minds case", "", `"A"`, `"a"`, false},
		{"a number is not its text", Exact, `"4"`, `4`, false},
		{"objects match in any order", Exact, `{"a":1.0,"b":2}`, `{"b":2,"a":1}`, true},
		{"a missing value is not an empty one", Exact, `null`, `""`, false},
		{"contains looks inside an object", Contains, `{"command":"a && b"}`, `"a && b"`, true},
		{"contains needs the text", Contains, `"明天"`, `"后天"`, false},
		{"contains_all takes any order", ContainsAll, `["grep","bash"]`, `["bash","grep"]`, true},
		{"contains_all needs each item", ContainsAll, `["grep"]`, `["bash","grep"]`, false},
		{"one_of takes any item", OneOf, `"bash"`, `["grep","bash"]`, true},
		{"one_of needs a whole item", OneOf, `"bas"`, `["grep","bash"]`, false},
		{"non_empty takes zero", NonEmpty, `0`, `null`, true},
		{"non_empty refuses space", NonEmpty, `" "`, `null`, false},
		{"non_empty refuses no arguments", NonEmpty, `{}`, `null`, false},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if verdict := tt.rule.judge(gjson.Parse(tt.got).Value(), gjson.Parse(tt.want).Value()); (verdict == passed) != tt.holds {
				t.Errorf("the verdict is %q", verdict)
			}
		})
	}
}

func TestABadLineIsNamed(t *testing.T) {
	const route, task = `{"id":"b","stage":"route_command","input":"x",`, `{"id":"b","stage":"task","input":"x",`
	for line, cause := range map[string]string{
		`{"id":`:                                  "not JSON",
		`[]`:                                      "JSON array",
		"{\"id\":\"\xc4\xe3\"}":                   "not UTF-8",
		`{"id":"b","stage":"agent_loop"}`:         `no stage "agent_loop"`,
		`{"id":1,"stage":"task"}`:                 "id cannot be a JSON number",
		`{"stage":"task"}`:                        "no id",
		`{"id":"b","stage":"task"}`:               "no input",
		route + `"expcet":{}}`:                    `unknown field "expcet"`,
		route + `"expect":{}}`:                    "could not fail",
		route + `"expect":{"reminder":"x"}}`:      `no field "reminder"`,
		route + `"judge":{"answer":"like"}}`:      `no rule "like"`,
		route + `"judge":{"answer":"one_of"}}`:    "needs a list",
		route + `"checks":[{"command":"ls"}]}`:    "belong to the stage task",
		task + `"checks":[]}`:                     "no checks",
		task + `"checks":[{"file":"a"}]}`:         "check 1: exact needs an expected value",
		task + `"checks":[{"expect":"a"}]}`:       "either a file or a command",
		task + `"files":{"../a":""}}`:             "not a file inside the workspace",
		task + `"unchanged":["a"],"checks":[{}]}`: "not in files",
		`{"id":"a","stage":"task","input":"x","checks":[{"command":"ls"}]}`: "taken by line 1",
	} {
		t.Run(cause, func(t *testing.T) {
			_, err := Parse("my.jsonl", strings.NewReader(`{"id":"a","stage":"task","input":"x","checks":[{"command":"ls"}]}`+"\n\n"+line))
			if err == nil || !strings.HasPrefix(err.Error(), "my.jsonl:3: ") || !strings.Contains(err.Error(), cause) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestADatasetAsPeopleSaveItReadsTheSame(t *testing.T) {
	clean, err := Parse("exam", strings.NewReader(Exam))
	if err != nil {
		t.Fatal(err)
	}
	saved, err := Parse("exam", strings.NewReader("\ufeff"+strings.NewReplacer("\n", "\r\n\r\n", `"one_of"`, `" One_Of"`, `"task"`, `"Task"`).Replace(Exam)))
	if err != nil || !reflect.DeepEqual(saved, clean) {
		t.Errorf("got %d cases of %d, and %v", len(saved), len(clean), err)
	}
}

func TestOnlyWhatTheSandboxHoldsIsAllowed(t *testing.T) {
	tests := []struct {
		name, tool string
		risk       toolspec.Risk
		allowed    bool
	}{
		{"an edit", "write_file", toolspec.Risk{Class: toolspec.Edit}, true},
		{"a command that deletes", "bash", toolspec.Risk{Class: toolspec.Command, Deletes: true}, true},
		{"not the network", "bash", toolspec.Risk{Class: toolspec.Command, Network: true}, false},
		{"not a lasting tool", "create_tool", toolspec.Risk{Class: toolspec.Edit, Extends: true}, false},
		{"not an MCP server's tool", "mail_send", toolspec.Risk{Class: toolspec.Command}, false},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := decide(tool.Approval{Tool: tt.tool, Risk: tt.risk}); got.Allow != tt.allowed {
				t.Errorf("got %+v", got)
			}
		})
	}
}
