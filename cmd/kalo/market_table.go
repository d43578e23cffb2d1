package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// factTable lines up columns. Unlike tabwriter, it knows that a Chinese character takes two cells.
type factTable [][]string

func (t *factTable) add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = factText(cell)
	}
	*t = append(*t, row)
}

func (t factTable) write(out io.Writer) {
	widths := map[int]int{}
	for _, row := range t {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	for _, row := range t {
		var line string
		for i, cell := range row {
			line += cell + strings.Repeat(" ", widths[i]-ansi.StringWidth(cell)+2)
		}
		fmt.Fprintln(out, strings.TrimRight(line, " "))
	}
}

// factText writes a value on one line, with a dash for what is not known.
func factText(value any) string {
	var parts []string
	switch v := value.(type) {
	case nil:
		return "-"
	case *float64:
		if v == nil {
			return "-"
		}
		return factText(*v)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case []any:
		for _, item := range v {
			parts = append(parts, factText(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			text := factText(v[key])
			if _, nested := v[key].(map[string]any); nested {
				text = "(" + text + ")"
			}
			if strings.HasSuffix(key, "date") {
				parts = slices.Insert(parts, 0, key+"="+text)
			} else {
				parts = append(parts, key+"="+text)
			}
		}
		return strings.Join(parts, " ")
	}
	return strings.Join(strings.Fields(fmt.Sprint(value)), " ")
}
