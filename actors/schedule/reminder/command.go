package reminder

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kalo/internal/command"
	"kalo/internal/fault"
	"kalo/internal/when"
)

// speaker picks a language: Chinese if it is true.
type speaker bool

const english speaker = false

func (s speaker) of(english, chinese string) string {
	if s {
		return chinese
	}
	return english
}

// Commands returns /notice and its alias.
func (v *Service) Commands() []command.Command {
	const usage = "TIME TEXT | list | remove ID"
	return []command.Command{
		{Name: "notice", Usage: usage, Help: "Set a reminder, such as: tomorrow at 9am call Alex", Run: v.notice},
		{Name: "cron", Usage: usage, Help: "The same as /notice", Run: v.notice},
	}
}

func (v *Service) notice(_ context.Context, in command.Invocation) (command.Reply, error) {
	text, err := v.answer(in)
	if errors.Is(err, fault.Invalid) {
		return command.Reply{Text: err.Error()}, nil // a question is an answer, not a failure
	}
	return command.Reply{Text: text}, err
}

func (v *Service) answer(in command.Invocation) (string, error) {
	say := speaker(when.IsChinese(in.Args))
	words := strings.Fields(in.Args)
	is := func(most int, verbs ...string) bool {
		return len(words) <= most && slices.Contains(verbs, strings.ToLower(words[0]))
	}
	switch {
	case len(words) == 0 || is(1, "help", "帮助"):
		return "- `/notice in 20 minutes check the oven`\n- `/notice every Friday 16:00 send the report`\n- `/notice 明早8点 开会`\n" +
			"- `/notice list`\n- `/notice remove ID`", nil
	case is(1, "list", "ls", "列表", "查看"):
		return v.listing(say), nil
	case is(2, "remove", "delete", "rm", "cancel", "删除", "取消"):
		id, err := v.remove(strings.Join(words[1:], ""), say)
		return fmt.Sprintf(say.of("Removed reminder `%s`.", "已删除提醒 `%s`。"), id), err
	}
	r, err := v.addPhrase(in.Args, in.Session)
	if err != nil {
		return "", err
	}
	return v.confirm(r, say), nil
}

func (v *Service) confirm(r reminder, say speaker) string {
	text := say.of("Reminder set: ", "已设置提醒：") + r.line(say)
	if !v.Serving {
		text += say.of("\n\nNo server is running, so start `kalo serve` to have it delivered.", "\n\n服务未运行，启动 `kalo serve` 后才会送达。")
	}
	return text
}

func (r reminder) line(say speaker) string {
	format := say.of("%s (%s): %s `%s`", "%s（%s）：%s `%s`")
	return fmt.Sprintf(format, when.Describe(r.due, r.rule, bool(say)), r.due.Location(), strings.Join(strings.Fields(r.Text), " "), r.id)
}

// listing gives each reminder in the language of its text.
func (v *Service) listing(say speaker) string {
	reminders, problems := v.all()
	var lines []string
	for _, r := range reminders {
		lines = append(lines, r.line(say || speaker(when.IsChinese(r.Text))))
	}
	if lines = append(lines, problems...); len(lines) == 0 {
		return say.of("There are no reminders.", "还没有提醒。")
	}
	return "- " + strings.Join(lines, "\n- ")
}
