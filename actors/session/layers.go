package session

import (
	"context"
	"fmt"
	"strings"

	"kalo/internal/command"
	"kalo/internal/fault"
	"kalo/internal/transcript"
)

// contextCommand runs between turns, so every task is finished.
func (*Service) contextCommand(_ context.Context, p peeked, args string) (command.Reply, error) {
	h := historyOf(p.path, newScratch())
	folds, saved := foldsOf(h.items)
	switch strings.ToLower(args) {
	case "":
		reply := command.Reply{Text: h.layers()}
		if saved > 0 {
			reply.Text += fmt.Sprintf("\n\n`/context fold` would free about %d tokens, with no model call.", saved)
		}
		return reply, nil
	case "fold", "折叠":
		if saved == 0 {
			return say("There is nothing to fold."), nil
		}
		reply := say("Folding freed about %d tokens. The transcript keeps every call and result.", saved)
		reply.Entries = []transcript.Entry{custom(typeFolds, folds)}
		return reply, nil
	}
	return command.Reply{}, fault.Invalid.Errorf("say /context to see the layers, or /context fold to replace finished tasks' calls by summaries")
}

// layers says how much of the context each layer takes.
func (h *history) layers() string {
	var scratch, summaries, said []item
	for _, it := range h.items {
		switch {
		case it.isScratch():
			scratch = append(scratch, it)
		case it.isTaskSummary():
			summaries = append(summaries, it)
		default:
			said = append(said, it)
		}
	}
	row := func(name string, items []item) string {
		return fmt.Sprintf("\n- %s: %d, about %d tokens", name, len(items), estimate(items))
	}
	return "Besides its instructions and tools, the model sees:\n" +
		row("Scratchpad (calls and results)", scratch) + row("Task summaries", summaries) + row("History (messages)", said)
}
