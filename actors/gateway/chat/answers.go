package chat

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"kalo/actors/slot"
	"kalo/actors/tool"
	"kalo/internal/clip"
	"kalo/internal/fault"
)

var numbered = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^[#＃](\d{1,9})[\s:：,，]*(.*)$`) })

// answer settles the ask that a message answers. It reports false for one that is a prompt.
func (l *link) answer(r route) (routed, bool) {
	in, open := r.Heard, slices.DeleteFunc(r.Asks, func(a ask) bool { return a.Settled })
	if in.Button != "" {
		tag, choice, _ := strings.Cut(in.Button, ":")
		if i := slices.IndexFunc(open, func(a ask) bool { return a.tag() == tag }); i >= 0 {
			return l.decide(open[i], open[i].pressed(choice)), true
		}
		return routed{Failure: l.tooLate()}, true
	}
	if len(r.Paths) > 0 || l.isCommand(in.Incoming) {
		return routed{}, false
	}
	// What was written before an ask was sent never answers it.
	seen := slices.DeleteFunc(open, func(a ask) bool { return a.Sent.IsZero() || in.Written.Before(a.Sent) })
	if match := numbered().FindStringSubmatch(in.Text); match != nil {
		if i := slices.IndexFunc(seen, func(a ask) bool { return strconv.Itoa(a.Number) == match[1] }); i >= 0 {
			return l.decide(seen[i], match[2]), true
		}
	}
	fitting := slices.DeleteFunc(seen, func(a ask) bool {
		if a.Question {
			return a.Session != r.Session
		}
		return slot.Verdict(in.Text) == ""
	})
	switch len(fitting) {
	case 0:
		return routed{}, false
	case 1:
		return l.decide(fitting[0], in.Text), true
	}
	return routed{Failure: l.words("Several are waiting. Say which, as in: #%d %s", "有多项在等待，请带上编号，例如：#%d %s",
		fitting[0].Number, clip.Line(in.Text, labelRunes))}, true
}

// pressed returns the answer that a button's choice stands for.
func (a ask) pressed(choice string) string {
	if n, err := strconv.Atoi(choice); err == nil && n >= 1 && n <= len(a.Options) {
		return a.Options[n-1]
	}
	return choice
}

func (l *link) tooLate() string {
	return l.words("That is no longer waiting.", "这一项已不再等待。")
}

func (l *link) decide(a ask, text string) routed {
	d, how := tool.Decision{Approval: a.Approval}, l.words("Denied", "已拒绝")
	switch verdict := slot.Verdict(text); {
	case strings.TrimSpace(text) == "":
		return routed{Failure: l.howToAnswer(a)}
	case a.Question:
		text = slot.Choice(a.Options, text)
		d.Allow, d.Reason, how = true, text, l.words("Answered: %s", "已回答：%s", clip.Line(text, labelRunes))
	case verdict == slot.Always && a.Grantable:
		d.Allow, d.Remember, how = true, true, l.words("Allowed for this session", "本会话内已允许")
	case verdict == slot.Yes || verdict == slot.Always:
		d.Allow, how = true, l.words("Allowed", "已允许")
	case verdict == "":
		d.Reason = text
	}
	err := l.hub.Core.Sessions.Approve(a.Session, d)
	if errors.Is(err, fault.NotFound) {
		return routed{Failure: l.tooLate(), Settled: &settled{Number: a.Number}}
	}
	if err != nil {
		return routed{Failure: l.mask(err.Error())}
	}
	return routed{Settled: &settled{a.Number, how}}
}
