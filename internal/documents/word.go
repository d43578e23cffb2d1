package documents

import (
	"cmp"
	"slices"
	"strings"
)

// wordStyle is what a paragraph style adds to the text.
type wordStyle struct {
	heading int
	list    *node
}

// word prints the body, then the notes, comments, headers and footers.
func (a *archive) word(part string) error {
	links, err := a.links(part)
	if err != nil {
		return err
	}
	styles := map[string]wordStyle{}
	err = a.each(links.first("styles"), func(n *node) {
		style := wordStyle{list: n.child("pPr", "numPr")}
		// Ids are translated ("1" in Chinese Word); names are not.
		if level, ok := strings.CutPrefix(strings.ToLower(n.child("name").attr("val")), "heading "); ok {
			style.heading = bounded(level, 1, 6)
		}
		styles[n.attr("styleId")] = style
	}, "style")
	if err != nil {
		return err
	}
	lists, err := a.lists(links.first("numbering"))
	if err != nil {
		return err
	}
	paragraph := func(p *node) (text string, heading int) {
		style := styles[p.child("pPr", "pStyle").attr("val")]
		label := lists.next(cmp.Or(p.child("pPr", "numPr"), style.list))
		if text = strings.TrimSpace(inline(p)); text == "" {
			return "", 0
		}
		return label + text, style.heading
	}
	cell := func(n *node) string {
		var lines []string
		for _, p := range n.all("p") {
			if text, _ := paragraph(p); text != "" {
				lines = append(lines, text)
			}
		}
		return strings.Join(lines, "\n")
	}
	err = a.each(part, func(n *node) {
		if n.name == "tbl" {
			a.printTable(n, cell)
		} else if text, heading := paragraph(n); heading > 0 {
			a.print(strings.Repeat("#", heading), " ", strings.TrimSpace(text), "\n\n")
		} else if text != "" {
			a.print(text, "\n\n")
		}
	}, "p", "tbl")
	if err != nil {
		return err
	}
	return a.wordMargins(links)
}

func (a *archive) wordMargins(links links) error {
	seen := map[string]bool{}
	labels := map[string]string{"hdr": "Header", "ftr": "Footer"}
	of := links.byKind
	for _, part := range slices.Concat(of["footnotes"], of["endnotes"], of["comments"], of["header"], of["footer"]) {
		err := a.each(part, func(n *node) {
			label := cmp.Or(labels[n.name], noteMark(n.name, n))
			if n.name == "comment" {
				label = "Comment by " + cmp.Or(n.attr("author"), "an unnamed author")
			}
			if text := paragraphs(n, " "); text != "" && !seen[label+text] {
				seen[label+text] = true
				a.print(label, ": ", text, "\n")
			}
		}, "footnote", "endnote", "comment", "hdr", "ftr")
		if err != nil {
			return err
		}
	}
	return nil
}

func noteMark(kind string, n *node) string { return "[^" + kind + n.attr("id") + "]" }
