package chat

import (
	"cmp"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"kalo/actors/session"
	"kalo/actors/tool"
	"kalo/internal/fold"
)

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	name, mayLeave := key.String(), m.mayLeave
	if m.mayLeave = false; m.menuTakes(name) {
		return nil
	}
	switch name {
	case "ctrl+c":
		return m.interrupt(mayLeave)
	case "esc":
		if m.working() {
			return m.call("session.stop", m.ref())
		}
		return nil
	case "ctrl+d":
		if m.input.Value() == "" {
			m.leaving = true
			return nil
		}
	case "ctrl+z":
		return tea.Suspend
	case "enter", "ctrl+s":
		return m.submit(name == "ctrl+s")
	case "shift+tab":
		return m.cycleMode()
	case "up", "down":
		if m.step(map[string]int{"up": -1, "down": 1}[name]) {
			return nil
		}
	}
	return tea.Batch(m.input.update(key), m.suggest())
}

func (m *model) menuTakes(key string) bool {
	n := len(m.menu.choices)
	if n == 0 {
		return false
	}
	chosen := m.menu.choices[m.menu.at].text
	switch {
	case key == "up":
		m.menu.at = (m.menu.at + n - 1) % n
	case key == "down":
		m.menu.at = (m.menu.at + 1) % n
	case key == "esc":
		m.menu = menu{}
	case key == "tab" || key == "enter" && fold.String(chosen) != fold.String(m.menu.word):
		m.input.erase(m.menu.word)
		m.input.InsertString(chosen + " ")
		m.menu = menu{}
	default:
		return false
	}
	return true
}

// suggest fills the menu for the word at the cursor.
func (m *model) suggest() tea.Cmd {
	typed := m.input.beforeCursor()
	word := mention(typed)
	switch m.menu = (menu{}); {
	case word != "":
		if m.menu = fileMenu(m.files, word); time.Since(m.listed) > listLife {
			m.listed = time.Now()
			ctx, workspace := m.ctx, m.workspace()
			return func() tea.Msg { return listFiles(ctx, workspace) }
		}
	case typed == m.input.Value() && strings.HasPrefix(fold.String(typed), "/"):
		m.menu = commandMenu(m.commands, typed)
	}
	return nil
}

// step moves through a question's choices, or else the history.
func (m *model) step(by int) bool {
	if !m.answering() {
		return m.input.recall(by)
	}
	choices := m.asking.choices()
	at := slices.Index(choices, m.input.Value())
	if len(choices) == 0 || at < 0 && m.input.Value() != "" {
		return false
	}
	m.input.replace(choices[(max(at+by, -1)+len(choices))%len(choices)])
	return true
}

// interrupt does the least that there is to do: stop the turn, else clear the input, else leave.
func (m *model) interrupt(mayLeave bool) tea.Cmd {
	switch {
	case m.leaving:
		return tea.Quit
	case m.working() && m.trouble == nil:
		return m.call("session.stop", m.ref())
	case m.input.Value() != "":
		m.remember(m.input.text())
		m.input.Reset()
		m.menu = menu{}
	default:
		m.leaving, m.mayLeave = mayLeave, true
	}
	return nil
}

func (m *model) submit(steer bool) tea.Cmd {
	if strings.HasSuffix(m.input.beforeCursor(), `\`) {
		m.input.erase(`\`)
		return m.input.update(tea.KeyPressMsg{Code: 'j', Mod: tea.ModCtrl})
	}
	text := m.input.text()
	if _, _, isCommand := m.commands.Match(text); m.asking != nil && !isCommand {
		return m.answer(text)
	}
	if text == "" {
		return nil
	}
	m.input.Reset()
	m.menu = menu{}
	m.remember(text)
	switch name, args := Own(text); name {
	case "exit":
		m.leaving = true
		return nil
	case "show":
		return m.show(args)
	default:
		return m.send(text, steer)
	}
}

func (m *model) remember(text string) {
	if err := m.input.history.Add(text); err != nil {
		m.out.print(m.out.remark("The input history was not saved: " + err.Error()))
	}
}

func (m *model) answer(text string) tea.Cmd {
	decision, ok := m.asking.decide(text)
	if !ok || !m.asking.armed || m.asking.answered {
		return nil
	}
	m.asking.answered = true
	m.input.Reset()
	m.out.print(m.out.said(text, nil))
	return m.call("session.approve", session.ApproveParams{Ref: m.ref(), Decision: decision})
}

func (m *model) show(name string) tea.Cmd {
	level, err := ParseLevel(cmp.Or(name, m.out.level.String()))
	if err != nil {
		m.out.print(m.out.failure(err.Error()))
		return nil
	}
	m.out.level = level
	m.out.print(m.out.remark("Showing: " + level.String() + "."))
	if level == Transcript {
		return m.attach(m.next.Session, manyLines)
	}
	return nil
}

// cycleMode never reaches bypass, and rests during a question, which a wider mode would answer.
func (m *model) cycleMode() tea.Cmd {
	if m.asking != nil {
		return nil
	}
	modes := []tool.Mode{tool.Default, tool.AcceptEdits, tool.Plan}
	mode := modes[(slices.Index(modes, m.mode())+1)%len(modes)]
	if m.view.ID == "" {
		m.next.Mode = mode
		return nil
	}
	m.next.Mode = ""
	return m.call("session.configure", session.ConfigureParams{Ref: m.ref(), Mode: mode})
}
