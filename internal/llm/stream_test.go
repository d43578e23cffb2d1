package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tidwall/gjson"

	"kalo/config"
	"kalo/internal/llm/llmtest"
	"kalo/internal/transcript"
)

func sse(events ...string) string { return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n" }
func delta(members string) string { return `{"choices":[{"delta":{` + members + `}}]}` }
func text(s string) string        { return delta(fmt.Sprintf(`"content":%q`, s)) }
func finish(reason string) string { return `{"choices":[{"finish_reason":"` + reason + `"}]}` }

func fragment(members, name, arguments string) string {
	return delta(fmt.Sprintf(`"tool_calls":[{%s"function":{"name":%q,"arguments":%q}}]`, members, name, arguments))
}

// reading is a reply in a few words: its error's kind, or its text and calls.
func reading(msg transcript.Message, err error) string {
	if err != nil {
		return string(kindOf(err))
	}
	words := []string{msg.StopReason + ":" + msg.Content.Text()}
	for _, b := range msg.Content.Calls() {
		words = append(words, b.Name+string(b.Arguments))
	}
	return strings.Join(words, " ")
}

// read serves body whole and a byte at a time, which must come to the same.
func read(t *testing.T, m config.Model, body string) (transcript.Message, error) {
	t.Helper()
	msg, err := canned(body).Stream(t.Context(), ask(m), nil)
	slow := answering(func(*http.Request) io.Reader { return iotest.OneByteReader(strings.NewReader(body)) })
	if whole, bytewise := reading(msg, err), reading(slow.Stream(t.Context(), ask(m), nil)); whole != bytewise {
		t.Errorf("read whole: %q; byte by byte: %q", whole, bytewise)
	}
	return msg, err
}

// following returns the request that comes after msg and the results of its calls.
func following(m config.Model, msg transcript.Message) Request {
	req := ask(m)
	req.Messages = append(req.Messages, &msg)
	for _, b := range msg.Content.Calls() {
		req.Messages = append(req.Messages, result(b.ID, "contents"))
	}
	return req
}

func recordedStreams(t testing.TB) map[string]string {
	paths, _ := filepath.Glob("testdata/streams/*.sse")
	if len(paths) == 0 {
		t.Fatal("testdata/streams is empty")
	}
	streams := map[string]string{}
	for _, path := range paths {
		streams[strings.TrimSuffix(path, ".sse")] = readFile(t, path)
	}
	return streams
}

func readFile(t testing.TB, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestRecordedStreams(t *testing.T) {
	for name, body := range recordedStreams(t) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			want := gjson.Parse(readFile(t, name+".json"))
			m, srv := served(t, llmtest.Say("done"))
			msg, err := read(t, m, body)
			outcome := map[Kind]string{"": "ok", Transient: "retry"}[kindOf(err)]
			if got := cmp.Or(outcome, "error"); got != want.Get("outcome").Str {
				t.Fatalf("outcome = %s (%v), want %s", got, err, want.Get("outcome"))
			}
			if got := strings.TrimSpace(msg.Content.Text()); got != want.Get("text").Str {
				t.Errorf("text = %q, want %q", got, want.Get("text"))
			}
			calls := []object{}
			for _, b := range msg.Content.Calls() {
				calls = append(calls, object{"name": b.Name, "arguments": gjson.ParseBytes(b.Arguments).Value()})
			}
			if got, want := string(marshal(calls)), string(marshal(want.Get("tool_calls").Value())); got != want {
				t.Errorf("calls = %s, want %s", got, want)
			}
			if _, err := New(nil).Stream(t.Context(), following(m, msg), nil); err != nil {
				t.Fatal(err)
			}
			for _, echo := range want.Get("echo").Array() {
				if next := string(srv.Requests()[0].Body); !strings.Contains(next, echo.Str) {
					t.Errorf("the next request lacks %q: %s", echo.Str, next)
				}
			}
		})
	}
}

func TestChatQuirks(t *testing.T) {
	const a, b, at0, at1 = `{"p":"a"}`, `{"p":"b"}`, `"index":0,`, `"index":1,`
	const idX, idY, both = `"id":"x",`, `"id":"y",`, `toolUse: f{"p":"a"} f{"p":"b"}`
	stop := finish("stop")
	tests := []struct{ name, body, want string }{
		{"only [DONE] ends an answer", sse(text("hi"), "[DONE]"), "stop:hi"},
		{"only [DONE] does not end broken arguments", sse(fragment(idX, "f", `{"p`), "[DONE]"), "transient"},
		{"a whole call with no ending is not run", sse(fragment(idX, "f", a)), "transient"},
		{"an empty reply is retried", sse(text(" "), stop), "transient"},
		{"reasoning alone is no answer", sse(text("<think>hm"), stop), "transient"},
		{"an empty finish reason ends nothing", sse(text("hi"), finish("")), "transient"},
		{"a last line needs no newline", sse(text("hi")) + "data: " + stop, "stop:hi"},
		{"a garbled chunk is not skipped", sse(text("a"), `{"choices":[{"del`, text("c"), stop), "transient"},
		{"a cut after the finish reason loses nothing", sse(text("hi"), stop) + `data: {"usa`, "stop:hi"},
		{"text after an early finish reason is kept", sse(text("a"), stop, text("b"), stop), "stop:ab"},
		{"a BOM, bare CRs and other fields are read past", "\uFEFFevent: x\rid: 1\rdata: " + text("hi") + "\r\rdata:\r\rdata: ping\r\r" + sse(stop), "stop:hi"},
		{"an event may span lines", "data: {\"choices\":\ndata: [{\"delta\":{\"content\":\"hi\"}}]}\n\n" + sse(stop), "stop:hi"},
		{"events need no blank line between them", "data: " + text("hi") + "\ndata: " + stop + "\n", "stop:hi"},
		{"a null or empty error is none", sse(`{"error":null,"choices":null}`, `{"error":{"code":0,"message":""}}`, text("hi"), stop), "stop:hi"},
		{"a server may answer without streaming", "{\n \"choices\": [\n{\"message\":{\"content\":\"hi\"},\"finish_reason\":\"stop\"}\n]\n}", "stop:hi"},
		{"a closing message does not double the text", sse(text("hi"), `{"choices":[{"message":{"content":"hi"},"finish_reason":"stop"}]}`), "stop:hi"},
		{"content may be a list", sse(delta(`"content":[{"type":"text","text":"hi"}]`), stop), "stop:hi"},
		{"a character may be split between chunks", sse(delta(`"content":"a\ud83d"`), delta(`"content":"\ude00b"`), stop), "stop:a😀b"},
		{"a later think tag is text", sse(text("use <think>"), text(" tags"), stop), "stop:use <think> tags"},
		{"an answer that looks like the start of a tag is kept", sse(text("<th"), stop), "stop:<th"},
		{"a web page is no answer", "<html>\n<title>Sign in</title>\n{\n</html>", "transient"},
		{"an error may come with status 200", `{"error":{"message":"Incorrect key","code":"invalid_api_key"}}`, "auth"},
		{"an error may be a string", sse(text("a"), `{"error":"worker died"}`, "[DONE]"), "transient"},
		{"an error may be a bare code and message", sse(text("a"), `{"code":"DataInspectionFailed","message":"no"}`, "[DONE]"), "moderation"},
		{"MiniMax reports in base_resp", `{"choices":null,"base_resp":{"status_code":1008,"status_msg":"x"}}`, "billing"},
		{"an error may be named only by its event", sse(text("a")) + "event: error\n" + sse(`{"message":"died"}`, "[DONE]"), "transient"},
		{"an error event may be plain text", sse(text("a")) + "event: error\n" + sse("Content Exists Risk", stop), "moderation"},
		{"an error event may be empty", sse(text("a")) + "event: error\n\n" + sse("[DONE]"), "transient"},
		{"an error may be a field of its own", sse(text("a")) + `error: {"code":400,"message":"no"}` + "\n\n" + sse("[DONE]"), "rejected"},
		{"[DONE] after a proxy's page ends no answer", sse(text("a")) + "<h1>Bad Gateway</h1>\n" + sse("[DONE]"), "transient"},
		{"[DONE] after a proxy's words ends no answer", sse(text("a"), "upstream timed out", "[DONE]"), "transient"},
		{"words after the finish reason lose nothing", sse(text("a"), stop, "bye"), "stop:a"},
		{"a whole document needs no finish reason, and may have blank lines", "{\n\n\"choices\":[{\"message\":{\"content\":\"hi\"}}]\n\n}", "stop:hi"},
		{"a streamed message still needs an ending", sse(`{"choices":[{"message":{"content":"hi"}}]}`), "transient"},
		{"chunks may come as an array", sse("[]", "["+text("a")+","+text("b")+"]", stop), "stop:ab"},
		{"a proxy may frame each event twice", sse("data: "+text("hi"), "data: [DONE]"), "stop:hi"},
		{"a filtered reply is final", sse(text("a"), finish("content_filter")), "moderation"},
		{"a reply starved of resources is retried", sse(text("a"), finish("insufficient_system_resource")), "transient"},
		{"a finish reason can mean overflow", sse(finish("model_context_window_exceeded")), "overflow"},
		{"the cap drops only the call that it cut", sse(fragment(at0, "f", a), fragment(at1, "f", `{"p`), finish("length"), stop), `length: f{"p":"a"}`},
		{"the cap may cut a call before its arguments", sse(text("so"), fragment(at0, "f", ""), finish("length")), "length:so"},
		{"bad arguments are kept as a string", sse(fragment(idX, "f", "{p:1}"), stop), `toolUse: f"{p:1}"`},
		{"no arguments mean an empty object", sse(fragment(idX, "f", ""), stop), "toolUse: f{}"},
		{"arguments may be an object", sse(delta(`"tool_calls":[{"function":{"name":"f","arguments":{"p": "a"}}}]`), stop), "toolUse: f" + a},
		{"arguments may be encoded twice", sse(fragment(idX, "f", fmt.Sprintf("%q", a)), stop), "toolUse: f" + a},
		{"arguments may follow a placeholder", sse(fragment(at0+idX, "f", "{}"), fragment(at0, "", a), stop), "toolUse: f" + a},
		{"a call may be repeated whole", sse(fragment(at0+idX, "f", a), fragment(at0+idX, "f", a), stop), "toolUse: f" + a},
		{"a name may come in pieces", sse(fragment(at0+idX, "read_", ""), fragment(at0, "file", a), stop), "toolUse: read_file" + a},
		{"an id may change with each chunk", sse(fragment(at0+idX, "f", `{"p"`), fragment(at0+idY, "", `:"a"}`), stop), "toolUse: f" + a},
		{"an index may count chunks", sse(fragment(at0+idX, "f", `{"p"`), fragment(at1, "", `:"a"}`), stop), "toolUse: f" + a},
		{"calls may share an index", sse(fragment(at0+idX, "f", a), fragment(at0+idY, "f", ""), fragment(at0, "", b), stop), both},
		{"calls may share an id", sse(fragment(at0+idX, "f", a), fragment(at1+idX, "f", b), stop), both},
		{"calls that share an id may repeat it", sse(fragment(at0+idX, "f", ""), fragment(at1+idX, "f", ""), fragment(at0+idX, "", a), fragment(at1+idX, "", b), stop), both},
		{"calls may have neither id nor index", sse(fragment("", "f", a), fragment("", "f", b), stop), both},
		{"calls may interleave", sse(fragment(at1+idX, "f", `{"p"`), fragment(`"index":2,`+idY, "f", b), fragment(at1, "", `:"a"}`), stop), both},
		{"endless calls are refused", sse(slices.Repeat([]string{fragment("", "f", a)}, maxParts)...), "rejected"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if msg, err := read(t, model(config.APICompletions), tt.body); reading(msg, err) != tt.want {
				t.Errorf("got %.200q (%v), want %q", reading(msg, err), err, tt.want)
			}
		})
	}
}

func TestReasoningGoesBackAsItCame(t *testing.T) {
	tests := []struct {
		name, chunks, shown, field, want string
	}{
		{"empty reasoning_content", sse(delta(`"reasoning_content":""`)), "", "reasoning_content", `""`},
		{"reasoning", sse(delta(`"reasoning":"h"`), delta(`"reasoning":"m"`)), "hm", "reasoning", `"hm"`},
		{"the same in two fields", sse(delta(`"reasoning_content":"hm","reasoning":"hm"`)), "hm", "reasoning_content", `"hm"`},
		{"think tags", sse(text("\n<think>hm</think>\n")), "hm", "content", `"<think>hm</think>\n\n"`},
		{"extra_content", sse(delta(`"extra_content":{"google":{"thought_signature":"s"}}`)), "", "extra_content.google.thought_signature", `"s"`},
		{
			"a signature ahead of its call", sse(delta(`"tool_calls":[{"extra_content":{"google":{"thought_signature":"s"}}}]`)),
			"", "tool_calls.0.extra_content.google.thought_signature", `"s"`,
		},
		{
			"reasoning_details", sse(
				delta(`"reasoning_details":[{"type":"reasoning.text","text":"h","signature":""}]`),
				delta(`"reasoning_details":[{"type":"reasoning.text","text":"m","signature":"s"},{"type":"reasoning.encrypted","data":"d"}]`)),
			"hm", "reasoning_details", `[{"signature":"s","text":"hm","type":"reasoning.text"},{"data":"d","type":"reasoning.encrypted"}]`,
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			m := model(config.APICompletions)
			msg, err := read(t, m, tt.chunks+sse(fragment(`"id":"x",`, "f", "{}"), finish("stop")))
			if err != nil || msg.Content.Thinking() != tt.shown {
				t.Fatalf("reasoning = %q, %v; want %q", msg.Content.Thinking(), err, tt.shown)
			}
			var stored transcript.Message
			if err := json.Unmarshal(marshal(msg), &stored); err != nil {
				t.Fatal(err)
			}
			c, next := New(nil), following(m, stored)
			wantFields(t, sent(t, c, next), map[string]string{"messages.1." + tt.field: tt.want})
			next.Model.Provider = "another"
			wantFields(t, sent(t, c, next), map[string]string{
				"messages.1.@keys": `["role","content","tool_calls"]`, "messages.1.content": `""`, "messages.1.tool_calls.0.extra_content": "",
			})
		})
	}
}

func TestOtherAPIs(t *testing.T) {
	tests := []struct {
		api, file, usage string
		lastEvent        string // where the event that completes the answer begins
		failure          string
		next             map[string]string
	}{
		{
			config.APIAnthropic, "anthropic.sse", "[10,30,900,90]", `{"type":"message_delta"`,
			`{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`,
			map[string]string{
				"messages.1.content.0": `{"signature":"c2lnbmVk","thinking":"Look first.","type":"thinking"}`,
				"messages.1.content.1": `{"data":"aGlkZGVu","type":"redacted_thinking"}`,
				"messages.1.content.3": `{"id":"toolu_1","input":{"path":"a.txt"},"name":"read_file","type":"tool_use"}`,
				"messages.2.content.0": `{"content":"contents","is_error":false,"tool_use_id":"toolu_1","type":"tool_result"}`,
			},
		},
		{
			config.APIResponses, "responses.sse", "[100,30,900,0]", `{"type":"response.completed"`,
			`{"type":"response.failed","response":{"error":{"code":"server_error","message":"Overloaded"}}}`,
			map[string]string{
				"input.1": `{"encrypted_content":"c2lnbmVk","summary":[{"type":"summary_text","text":"Look first."}],"type":"reasoning"}`,
				"input.2": `{"content":"Reading.","phase":"commentary","role":"assistant"}`,
				"input.3": `{"arguments":"{\"path\":\"a.txt\"}","call_id":"call_1","name":"read_file","type":"function_call"}`,
				"input.4": `{"call_id":"call_1","output":"contents","type":"function_call_output"}`,
			},
		},
		{
			config.APIOllama, "ollama.jsonl", "[1000,30,0,0]", `{"done":true`, `{"error":"Overloaded"}`,
			map[string]string{
				"messages.1.[thinking,tool_calls.0.function.arguments]": `["Look first.",{"path":"a.txt"}]`,
				"messages.2.[role,tool_name,content]":                   `["tool","read_file","contents"]`,
			},
		},
	}
	for _, tt := range tests {
		t.Run(tt.api, func(t *testing.T) {
			m, body := model(tt.api), readFile(t, "testdata/"+tt.file)
			msg, err := read(t, m, body)
			if got := reading(msg, err); got != `toolUse:Reading. read_file{"path":"a.txt"}` || msg.Content.Thinking() != "Look first." {
				t.Fatalf("got %q with reasoning %q, %v", got, msg.Content.Thinking(), err)
			}
			wantFields(t, string(marshal(msg.Usage)), map[string]string{"[input,output,cacheRead,cacheWrite]": tt.usage})
			next := following(m, msg)
			wantFields(t, sent(t, New(nil), next), tt.next)
			next.Model.ID = "another"
			if body := sent(t, New(nil), next); strings.Contains(body, "Look first") || strings.Contains(body, "c2lnbmVk") {
				t.Errorf("another model was sent the reasoning: %s", body)
			}

			unfinished, _, _ := strings.Cut(body, tt.lastEvent)
			for cut := range len(unfinished) + len(tt.lastEvent) {
				if _, err := canned(body[:cut]).Stream(t.Context(), ask(m), nil); kindOf(err) != Transient {
					t.Fatalf("cut after %d bytes: error = %v", cut, err)
				}
			}
			_, err = read(t, m, unfinished+tt.failure+"\n\n")
			if kindOf(err) != Transient || !strings.Contains(err.Error(), "Overloaded") {
				t.Errorf("a failure in mid-reply gave %v", err)
			}
		})
	}
}

// Whatever a provider sends, the caller gets an *Error, or a message that can be stored and sent to any API.
func FuzzStream(f *testing.F) {
	for _, body := range recordedStreams(f) {
		f.Add(uint8(0), body)
	}
	for api, file := range map[uint8]string{1: "responses.sse", 2: "anthropic.sse", 4: "ollama.jsonl"} {
		f.Add(api, readFile(f, "testdata/"+file))
	}
	f.Fuzz(func(t *testing.T, api uint8, body string) {
		msg, err := read(t, model(allAPIs()[int(api)%len(allAPIs())]), body)
		if err != nil {
			if kindOf(err) == "" {
				t.Fatalf("error %v has no kind", err)
			}
			return
		}
		ids := map[string]bool{"": true}
		for _, b := range msg.Content.Calls() {
			if ids[b.ID] || b.Name == "" || !json.Valid(b.Arguments) {
				t.Fatalf("bad call %+v", b)
			}
			ids[b.ID] = true
		}
		for _, api := range allAPIs() {
			sent(t, New(nil), following(model(api), msg))
		}
	})
}
