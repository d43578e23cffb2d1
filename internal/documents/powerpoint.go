package documents

import (
	"slices"
	"strconv"
)

// powerPoint prints the slides in the order of the show, each with its notes.
func (a *archive) powerPoint(part string) error {
	links, err := a.links(part)
	if err != nil {
		return err
	}
	var slides []string
	err = a.each(part, func(n *node) {
		if id := n.linkID(); id != "" { // sections list the slides again, without links
			slides = append(slides, links.byID[id])
		}
	}, "sldId")
	if err != nil {
		return err
	}
	hasText := false
	for i, slide := range slides {
		a.print("## Slide ", strconv.Itoa(i+1), "\n\n")
		start := a.out.Len()
		if err := a.slide(slide); err != nil {
			return err
		}
		hasText = hasText || a.out.Len() > start
	}
	if !hasText {
		return noText()
	}
	return nil
}

func (a *archive) slide(part string) error {
	shapes := func(part, label string) error {
		return a.each(part, func(root *node) {
			for _, n := range root.all("sp", "tbl", "pt") {
				if n.name == "tbl" {
					a.printTable(n, func(cell *node) string { return paragraphs(cell, "\n") })
					continue
				}
				furniture := slices.Contains([]string{"sldNum", "dt", "hdr", "ftr"}, n.child("nvSpPr", "nvPr", "ph").attr("type"))
				if text := paragraphs(n, "\n"); text != "" && !furniture {
					a.print(label, text, "\n\n")
				}
			}
		}, "spTree", "ptLst")
	}
	links, err := a.links(part)
	if err != nil {
		return err
	}
	// SmartArt keeps its text in a part of its own.
	for _, part := range append([]string{part}, links.byKind["diagramData"]...) {
		if err := shapes(part, ""); err != nil {
			return err
		}
	}
	return shapes(links.first("notesSlide"), "Notes: ")
}
