package documents

import "strings"

// print adds to the document's text. Past the limit it stops, and each fails.
func (a *archive) print(texts ...string) {
	for _, text := range texts {
		if a.out.Len() <= maxText {
			a.out.WriteString(text)
		}
	}
}

// inline returns the text of a paragraph or a string, in any of the formats.
func inline(n *node) string {
	var text strings.Builder
	for _, c := range n.all("t", "tab", "br", "cr", "noBreakHyphen", "footnoteReference", "endnoteReference", "txbxContent", "pPr", "del", "moveFrom", "rPh", "rt") {
		switch c.name { // the rest are settings, deleted text and pronunciation guides
		case "t":
			text.Write(c.text)
		case "tab":
			text.WriteByte('\t')
		case "br", "cr":
			text.WriteByte('\n')
		case "noBreakHyphen":
			text.WriteByte('-')
		case "footnoteReference", "endnoteReference":
			text.WriteString(noteMark(strings.TrimSuffix(c.name, "Reference"), c))
		case "txbxContent":
			text.WriteString("\n" + paragraphs(c, "\n") + "\n")
		}
	}
	return text.String()
}

// paragraphs joins the paragraphs under n that have text.
func paragraphs(n *node, separator string) string {
	var texts []string
	for _, p := range n.all("p") {
		if text := strings.TrimSpace(inline(p)); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, separator)
}

// printRow prints one row of a table, on one line.
func (a *archive) printRow(cells []string) {
	for _, cell := range cells {
		if a.out.Len() > maxText {
			return
		}
		a.print("| ", strings.ReplaceAll(strings.ReplaceAll(cell, "|", `\|`), "\n", "<br>"), " ")
	}
	a.print("|\n")
}

// printTable prints a Word or PowerPoint table, keeping its columns in line.
func (a *archive) printTable(table *node, cellText func(*node) string) {
	const maxSpan = 63 // Word's limit on columns
	for _, row := range table.all("tr") {
		cells := make([]string, bounded(row.child("trPr", "gridBefore").attr("val"), 0, maxSpan))
		for _, cell := range row.all("tc") {
			cells = append(cells, cellText(cell))
			cells = append(cells, make([]string, bounded(cell.child("tcPr", "gridSpan").attr("val"), 1, maxSpan)-1)...)
		}
		a.printRow(cells)
	}
	a.print("\n")
}
