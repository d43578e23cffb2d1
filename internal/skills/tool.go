package skills

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"kalo/internal/clip"
	"kalo/internal/toolspec"
)

const (
	pageBytes   = 48 << 10
	listedFiles = 100
)

// Tool returns the tool with which the model reads a skill.
func (l *Library) Tool() toolspec.Tool {
	return toolspec.Tool{
		Name:        "skill",
		Description: "Read a skill's instructions, or one of its other files.",
		Schema:      json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"},"file":{"type":"string"},"offset":{"type":"integer"}},"required":["name"]}`),
		Assess:      toolspec.Always(toolspec.Risk{Class: toolspec.Read}),
		Run:         l.runTool,
	}
}

func (l *Library) runTool(_ context.Context, call toolspec.Call) (toolspec.Result, error) {
	args, err := toolspec.Args[struct {
		Name, File string
		Offset     int
	}](call)
	if err != nil {
		return toolspec.Result{}, err
	}
	e, c, err := l.use(l.entries(call.Workspace), args.Name)
	if err != nil {
		return toolspec.Result{}, err
	}
	name := strings.TrimPrefix(path.Clean(strings.ReplaceAll(args.File, `\`, "/")), strings.ReplaceAll(e.folder(), `\`, "/")+"/")
	others := slices.DeleteFunc(c.files, func(f file) bool { return f.name == c.main.name || isHidden(f) })

	var text string
	switch {
	case args.File != "" && !strings.EqualFold(name, c.main.name):
		text, err = textOf(others, name)
	case e.Manual:
		err = fmt.Errorf("only the user may load the skill %s; ask them to send /skill load %[1]s", e.Name)
	default:
		text = fmt.Sprintf("Folder: %s\n%s\n%s", e.folder(), fileList(others), c.body)
	}
	return toolspec.Result{Text: page(text, args.Offset)}, err
}

func fileList(files []file) string {
	if len(files) == 0 {
		return ""
	}
	var names []string
	for _, f := range files[:min(len(files), listedFiles)] {
		names = append(names, f.name)
	}
	if len(files) > listedFiles {
		names = append(names, fmt.Sprintf("and %d more", len(files)-listedFiles))
	}
	return "Other files: " + strings.Join(names, ", ") + "\n"
}

func page(text string, offset int) string {
	rest := clip.Tail(text, max(0, len(text)-max(0, offset)))
	head := clip.Head(rest, pageBytes)
	if len(head) == len(rest) {
		return rest
	}
	return fmt.Sprintf("%s\n[Call again with offset %d for the rest.]", head, len(text)-len(rest)+len(head))
}
