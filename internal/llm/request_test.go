package llm

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"kalo/config"
	"kalo/internal/llm/llmtest"
	"kalo/internal/transcript"
)

type history = []*transcript.Message

func png(size int) transcript.Block {
	data := base64.StdEncoding.EncodeToString(append([]byte("\x89PNG\r\n\x1a\n"), make([]byte, size)...))
	return transcript.Block{Type: transcript.BlockImage, MimeType: "image/jpeg", Data: data}
}

func with(m *transcript.Message, blocks ...transcript.Block) *transcript.Message {
	m.Content = append(m.Content, blocks...)
	return m
}

func TestRepair(t *testing.T) {
	q, failed := user("q"), assistant(textBlock("half"))
	failed.StopReason = transcript.StopError
	tests := []struct {
		name    string
		history history
		want    string
	}{
		{"a missing result says interrupted", history{q, assistant(call("a"), call("b")), result("a", "A"), user("next")}, "q||A|" + noteInterrupted + "|next"},
		{"a late result moves up to its call", history{q, assistant(call("a")), user("wait"), result("a", "A")}, "q||A|wait"},
		{"results follow the order of the calls", history{q, assistant(call("a"), call("b")), result("b", "B"), result("a", "A")}, "q||A|B"},
		{"stray and second results are dropped", history{result("z", "Z"), q, assistant(call("a")), result("a", "A"), result("a", "again")}, "q||A"},
		{"an id may repeat across turns", history{q, assistant(call("a")), result("a", "1"), assistant(call("a")), result("a", "2")}, "q||1||2"},
		{"ids may be empty", history{q, assistant(call(""), call("")), result("", "1"), result("", "2")}, "q||1|2"},
		{"empty and failed replies are dropped", history{q, assistant(textBlock(" ")), failed, user(""), user("next")}, "q|next"},
		{"an empty result says so", history{q, assistant(call("a")), result("a", "")}, "q||" + noteNoOutput},
		{"a history begins and ends with the user", history{assistant(textBlock("hello"))}, "Continue.|hello|Continue."},
		{"a model without vision gets a note", history{with(user("q"), png(1))}, "q\n" + noteNoVision},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			m, srv := served(t, llmtest.Say("ok"))
			before := string(marshal(tt.history))
			if _, err := New(nil).Stream(t.Context(), Request{Model: m, Messages: tt.history}, nil); err != nil {
				t.Fatal(err)
			}
			var texts []string
			for _, msg := range srv.Requests()[0].Messages {
				texts = append(texts, msg.Text)
			}
			if got := strings.Join(texts, "|"); got != tt.want {
				t.Errorf("sent %q, want %q", got, tt.want)
			}
			if string(marshal(tt.history)) != before {
				t.Error("the caller's messages were changed")
			}
		})
	}
}

// Every API is sent the same bytes by a warm client and a new one, and each turn only appends to them.
func TestRequestsExtendEachOther(t *testing.T) {
	ids := []string{"a", "b", "", "functions.read:0", strings.Repeat("x", 80)}
	strict, _ := served(t, llmtest.Say("ok"))
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		id := func() string { return ids[random.IntN(len(ids))] }
		var turns []history
		all := history{user("start")}
		for i := range 6 {
			all = append(all, assistant(textBlock(fmt.Sprint("<step> ", i)), call(id()), call(id())))
			for range random.IntN(5) {
				all = append(all, []*transcript.Message{result(id(), "r"), with(result(id(), ""), png(1)), user("u")}[random.IntN(3)])
			}
			turns = append(turns, all)
		}
		warm := New(nil)
		for _, api := range allAPIs() {
			req, previous := Request{Model: model(api), System: "Be brief.", Tools: []Tool{{Name: "f"}}}, ""
			req.Model.Vision = true
			for _, req.Messages = range turns {
				body := sent(t, warm, req)
				if body != sent(t, New(nil), req) || !strings.HasPrefix(body, previous) {
					t.Fatalf("seed %d, %s: %s\ndoes not extend\n%s", seed, api, body, previous)
				}
				previous = strings.TrimSuffix(body, "]}")
			}
			// As after a compaction, the same messages now need other ids.
			req.Messages = all[len(turns[2]):]
			if sent(t, warm, req) != sent(t, New(nil), req) {
				t.Fatalf("seed %d, %s: a shortened history was sent stale", seed, api)
			}
		}
		strict.Vision = true
		if _, err := warm.Stream(t.Context(), Request{Model: strict, Messages: all}, nil); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}

func TestRequestFields(t *testing.T) {
	type want = map[string]string
	steps := history{user("q"), assistant(call("functions.f:0"), call("b")), with(result("functions.f:0", "A"), png(1)), result("b", "B"), user("u")}
	const renamed = `"call_RENAMED"`
	image := `"data:image/png;base64,` + png(1).Data + `"`
	tests := []struct {
		name, api string
		change    func(*Request)
		want      want
	}{
		{"a plain endpoint gets nothing exotic", config.APICompletions, func(*Request) {}, want{
			"@keys": `["max_tokens","model","stream","stream_options","messages"]`, "messages.0.content": `"hi"`,
		}},
		{"sampling adds fields, and null removes one", config.APICompletions, func(r *Request) {
			r.Model.Sampling = map[string]json.RawMessage{"temperature": []byte("0"), "stream_options": []byte("null")}
		}, want{"temperature": "0", "stream_options": ""}},
		{"the cap leaves room in a small window", config.APICompletions, func(r *Request) {
			r.Model.ContextWindow, r.System = 8192, strings.Repeat("中", 5000)
		}, want{"max_tokens": "2048"}},
		{"the provider's count corrects a high estimate", config.APICompletions, func(r *Request) {
			counted := assistant(textBlock("ok"))
			counted.Usage = &transcript.Usage{TotalTokens: 100_000}
			r.Messages = history{user(strings.Repeat("the ", 100_000)), counted, user("more")}
		}, want{"max_tokens": "16384"}},
		{"DeepSeek gets its switch, and empty reasoning for another model's calls", config.APICompletions, func(r *Request) {
			r.Model.BaseURL, r.Thinking, r.Messages = "https://api.deepseek.com", "off", steps
		}, want{"thinking.type": `"disabled"`, "messages.1.reasoning_content": `""`}},
		{"Qwen gets its switch", config.APICompletions, func(r *Request) {
			r.Model.Compat.ThinkingFormat, r.Thinking = "qwen", "low"
		}, want{"enable_thinking": "true", "reasoning_effort": ""}},
		{"the level map has the last word", config.APICompletions, func(r *Request) {
			r.Model.ThinkingLevels, r.Thinking = map[string]*string{"max": new("xhigh")}, "max"
		}, want{"reasoning_effort": `"xhigh"`}},
		{"a late GPT does not reason beside tools on chat completions", config.APICompletions, func(r *Request) {
			r.Model.ID, r.Thinking, r.Tools = "gpt-5.6", "high", []Tool{{Name: "f"}}
		}, want{"reasoning_effort": `"none"`, "max_completion_tokens": "16384", "max_tokens": ""}},
		{"result images follow all the results", config.APICompletions, func(r *Request) { r.Messages = steps }, want{
			"messages.#.role": `["user","assistant","tool","tool","user","user"]`, "messages.4.content.1.image_url.url": image,
			"messages.1.tool_calls.#.id": `[` + renamed + `,"b"]`, "messages.2.tool_call_id": renamed,
		}},
		{"a provider keeps its own odd ids", config.APICompletions, func(r *Request) {
			own := assistant(call("functions.f:0"))
			own.API, own.Provider, own.Model = r.Model.API, r.Model.Provider, r.Model.ID
			r.Messages = append(r.Messages, own)
		}, want{"messages.2.tool_call_id": `"functions.f:0"`}},
		{"a malformed call goes back in a form that is accepted", config.APICompletions, func(r *Request) {
			bad := call("a")
			bad.Name, bad.Arguments = "read.file 2", []byte(`"{oops"`)
			r.Messages = append(r.Messages, assistant(bad))
		}, want{"messages.1.tool_calls.0.function": `{"arguments":"{}","name":"unknown_read_file_2"}`}},
		{"Gemini is told that another model's call is unsigned", config.APIGoogle, func(r *Request) { r.Messages = steps }, want{
			"messages.1.tool_calls.#.extra_content.google.thought_signature": `["skip_thought_signature_validator"]`,
		}},
		{"Anthropic gets a turn's results together, and cache marks", config.APIAnthropic, func(r *Request) {
			r.System, r.Messages = "Be brief.", steps
		}, want{
			"messages.2.content.#.type": `["tool_result","tool_result","text"]`, "messages.2.content.0.tool_use_id": renamed,
			"messages.2.content.0.content.1.source.media_type": `"image/png"`,
			"[cache_control.type,system.0.cache_control.type]": `["ephemeral","ephemeral"]`,
		}},
		{"images that would be refused become notes", config.APIAnthropic, func(r *Request) {
			r.Messages = history{with(user(""), png(4<<20), transcript.Block{Type: transcript.BlockImage, Data: "PHN2Zz4="})}
		}, want{"messages.0.content.#.text": `["` + noteImageSize + `","` + noteImageFormat + `"]`}},
		{"an older Claude gets a budget below the cap", config.APIAnthropic, func(r *Request) {
			r.Model.ID, r.Thinking = "claude-sonnet-4-20250514", "high"
		}, want{"thinking": `{"budget_tokens":12288,"type":"enabled"}`}},
		{"a small cap leaves no room to think", config.APIAnthropic, func(r *Request) { r.Thinking, r.MaxTokens = "high", 1000 }, want{"thinking": ""}},
		{"a newer Claude gets an effort", config.APIAnthropic, func(r *Request) { r.Model.ID, r.Thinking = "claude-opus-4-6", "low" }, want{
			"thinking.type": `"adaptive"`, "output_config.effort": `"low"`,
		}},
		{"Claude 5, which thinks unasked, is told not to", config.APIAnthropic, func(r *Request) { r.Model.ID, r.Thinking = "claude-sonnet-5", "off" }, want{
			"thinking": `{"type":"disabled"}`,
		}},
		{"a Claude that always thinks does the least when it is off", config.APIAnthropic, func(r *Request) { r.Model.ID, r.Thinking = "claude-opus-5-5", "off" }, want{
			"thinking.type": `"adaptive"`, "output_config.effort": `"low"`,
		}},
		{"and shows its words between calls when no level is set", config.APIAnthropic, func(r *Request) { r.Model.ID = "claude-sonnet-5-5" }, want{
			"thinking.display": `"summarized"`, "output_config": "",
		}},
		{"Responses stores nothing, and takes images in results", config.APIResponses, func(r *Request) {
			r.Messages, r.Tools = steps, []Tool{{Name: "f"}}
		}, want{"store": "false", "include.0": `"reasoning.encrypted_content"`, "input.3.output.1.image_url": image, "tools.0.strict": "false"}},
		{"Ollama is given the context size, and told to drop nothing", config.APIOllama, func(r *Request) { r.Thinking, r.Messages = "off", steps }, want{
			"options.num_ctx": "128000", "truncate": "false", "think": "false", "messages.4.images.#": "1",
		}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			req := ask(model(tt.api))
			req.Model.Vision, req.Model.Reasoning = true, true
			tt.change(&req)
			body := sent(t, New(nil), req)
			if _, rest, ok := strings.Cut(body, `"id":"call_`); ok {
				body = strings.ReplaceAll(body, rest[:strings.IndexByte(rest, '"')], "RENAMED")
			}
			wantFields(t, body, tt.want)
		})
	}
}

func TestCleanSchema(t *testing.T) {
	property := func(schema string) string { return `{"type":"object","properties":{"p":` + schema + `}}` }
	tests := []struct{ name, schema, want string }{
		{"no schema is an empty object", ``, `{"type":"object","properties":{}}`},
		{
			"properties keep their order and any name",
			`{"$schema":"x","properties":{"z":{},"$ref":true,"a":{}},"required":["a","gone"]}`,
			`{"type":"object","properties":{"z":{},"$ref":{},"a":{}},"required":["a"]}`,
		},
		{"a nullable type is flattened", property(`{"type":["null","string"]}`), property(`{"type":"string"}`)},
		{"an optional union is flattened", property(`{"anyOf":[{"type":"integer"},{"type":"null"}],"default":null}`), property(`{"type":"integer"}`)},
		{"an array gets items", property(`{"type":"array"}`), property(`{"type":"array","items":{}}`)},
		{
			"a type moves into its union", property(`{"type":"string","oneOf":[{"const":"a"},{"const":"b"}]}`),
			property(`{"anyOf":[{"type":"string","enum":["a"]},{"type":"string","enum":["b"]}]}`),
		},
		{
			"references are inlined, and a loop is cut",
			`{"properties":{"p":{"$ref":"#/$defs/a.b","description":"d"}},"$defs":{"a.b":{"type":"array","items":{"$ref":"#/$defs/a.b"}}}}`,
			property(`{"type":"array","description":"d","items":{"type":"object"}}`),
		},
		{
			"a union at the root becomes optional properties",
			`{"oneOf":[{"properties":{"a":{}},"required":["a"]},{"properties":{"b":{}}}]}`, `{"type":"object","properties":{"a":{},"b":{}}}`,
		},
		{"what Gemini refuses is dropped for it", property(`{"type":"string","format":"uri","additionalProperties":false}`), property(`{"type":"string"}`)},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			req := ask(model(config.APIGoogle))
			req.Tools = []Tool{{Name: "f", Schema: []byte(tt.schema)}}
			wantFields(t, sent(t, New(nil), req), map[string]string{"tools.0.function.parameters": tt.want})
		})
	}
}

func TestASchemaThatDoublesAtEachStepStaysSmall(t *testing.T) {
	defs := object{}
	for i := range 60 {
		next := object{"$ref": fmt.Sprint("#/$defs/d", i+1)}
		defs[fmt.Sprint("d", i)] = object{"properties": object{"a": next, "b": next}}
	}
	if got := cleanSchema(marshal(object{"$ref": "#/$defs/d0", "$defs": defs}), false); !gjson.ValidBytes(got) || len(got) > 1<<18 {
		t.Errorf("cleaned to %d bytes", len(got))
	}
}

func TestOldMessagesAreNotEncodedAgain(t *testing.T) {
	c, req := New(nil), longConversation(1000)
	// The first run, which fills the cache, is not counted.
	if allocs := testing.AllocsPerRun(5, func() { c.encode(chat{}, &req) }); allocs > 200 {
		t.Errorf("a request of 1,000 known messages took %v allocations", allocs)
	}
}

func TestEncodingsGoWithTheirMessages(t *testing.T) {
	c := New(nil)
	sent(t, c, longConversation(100))
	for deadline := time.Now().Add(time.Minute); ; runtime.GC() {
		c.messages.mu.Lock()
		held := len(c.messages.forms)
		c.messages.mu.Unlock()
		if held == 0 {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%d encodings outlive their messages", held)
		}
	}
}
