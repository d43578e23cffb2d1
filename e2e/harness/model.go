package harness

import (
	"slices"
	"strings"

	"kalo/internal/llm/llmtest"
)

// Script starts a mock provider, and makes it the home's only one.
func (k *Kalo) Script(script func(llmtest.Request) llmtest.Reply) *llmtest.Server {
	k.t.Helper()
	model := llmtest.Serve(k.t, script)
	WriteFile(k.t, k.InHome("agent/models.json"), string(model.ModelsJSON()))
	return model
}

// Rules returns a script that has a rule on each line:
//
//	What should I pack? => An umbrella.
//	List the files => call bash {"command": "ls"}
//
// The reply comes from the first rule whose left side is in a message that the
// model has not answered, newest first. Failing that, the model says "Heard: "
// and the newest message, so that a test can see what a tool returned. It keeps
// no state, so a repeated request gets the same reply.
func Rules(rules string) func(llmtest.Request) llmtest.Reply {
	return func(r llmtest.Request) llmtest.Reply {
		for _, message := range slices.Backward(r.Messages) {
			if message.Role == "assistant" || message.Role == "system" {
				break
			}
			for rule := range strings.Lines(rules) {
				if cue, reply, ok := strings.Cut(strings.TrimSpace(rule), " => "); ok && strings.Contains(message.Text, cue) {
					return parseReply(reply)
				}
			}
		}
		return llmtest.Say("Heard: " + r.Last().Text)
	}
}

func parseReply(reply string) llmtest.Reply {
	if call, ok := strings.CutPrefix(reply, "call "); ok {
		name, arguments, _ := strings.Cut(call, " ")
		return llmtest.Use(name, arguments)
	}
	return llmtest.Say(reply)
}
