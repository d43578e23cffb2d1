package documents

import (
	"cmp"
	"strconv"
	"strings"
)

const maxColumns = 16384 // Excel's own limit

// workbook is what the cells of every sheet refer to.
type workbook struct {
	strings  []string
	formats  []numberFormat // by cell style
	from1904 bool
}

// excel prints each sheet as rows that start with their number, so that the
// model can cite cells.
func (a *archive) excel(part string) error {
	links, err := a.links(part)
	if err != nil {
		return err
	}
	var book workbook
	var sheets []*node
	err = a.each(part, func(n *node) {
		if n.name == "sheet" {
			sheets = append(sheets, n)
		} else if on, _ := strconv.ParseBool(n.attr("date1904")); on {
			book.from1904 = true
		}
	}, "sheet", "workbookPr")
	if err != nil {
		return err
	}
	if err := a.each(links.first("sharedStrings"), func(n *node) { book.strings = append(book.strings, cellString(n)) }, "si"); err != nil {
		return err
	}
	if err := a.each(links.first("styles"), book.readStyles, "styleSheet"); err != nil {
		return err
	}
	for _, sheet := range sheets {
		a.print("## Sheet: ", sheet.attr("name"))
		if strings.HasSuffix(sheet.attr("state"), "idden") {
			a.print(" (hidden)")
		}
		a.print("\n\n")
		number := 0
		err := a.each(links.byID[sheet.linkID()], func(row *node) {
			number = bounded(row.attr("r"), number+1, 1<<30)
			if cells := book.row(row); len(cells) > 0 {
				a.print(strconv.Itoa(number), " ")
				a.printRow(cells)
			}
		}, "row")
		if err != nil {
			return err
		}
		a.print("\n")
	}
	return nil
}

func (b *workbook) readStyles(root *node) {
	formats := map[string]numberFormat{}
	for _, n := range root.child("numFmts").all("numFmt") {
		formats[n.attr("numFmtId")] = parseFormat(n.attr("formatCode"))
	}
	for _, n := range root.child("cellXfs").all("xf") {
		id := n.attr("numFmtId")
		if formats[id] == nil {
			formats[id] = parseFormat(builtInFormat(bounded(id, 0, 1<<16)))
		}
		b.formats = append(b.formats, formats[id])
	}
}

// row returns the cells from column A to the last that shows anything.
func (b *workbook) row(row *node) (cells []string) {
	column := 0
	for _, c := range row.all("c") {
		named := 0
		for _, letter := range strings.TrimRight(strings.ToUpper(c.attr("r")), "0123456789") {
			named = min(named*26+int(letter-'A')+1, maxColumns)
		}
		column = max(named, column+1)
		if text := b.cell(c); text != "" {
			cells = append(append(cells, make([]string, column-1-len(cells))...), text)
		}
	}
	return cells
}

func (b *workbook) cell(c *node) string {
	var value string
	if v := c.child("v"); v != nil {
		value = string(v.text)
	}
	switch kind := cmp.Or(c.attr("t"), "n"); {
	case kind == "inlineStr":
		return cellString(c.child("is"))
	case value == "" && kind != "str" && c.child("f") != nil: // saved by a program that does not calculate
		return "=" + string(c.child("f").text)
	case kind == "s":
		if i, err := strconv.Atoi(value); err == nil && i >= 0 && i < len(b.strings) {
			return b.strings[i]
		}
		return ""
	case kind == "b":
		on, _ := strconv.ParseBool(value)
		return strings.ToUpper(strconv.FormatBool(on))
	case kind == "n":
		if number, err := strconv.ParseFloat(value, 64); err == nil {
			var format numberFormat
			if style := bounded(c.attr("s"), 0, len(b.formats)); style < len(b.formats) {
				format = b.formats[style]
			}
			return format.show(number, b.from1904)
		}
	}
	return value
}

// cellString returns a cell's text, without the escape that Excel writes for
// the first half of a line break.
func cellString(n *node) string { return strings.ReplaceAll(inline(n), "_x000D_", "") }

// builtInFormat returns the code of a format that files name by number only.
// Dates that follow the reader's locale are given in ISO order.
func builtInFormat(id int) string {
	switch id {
	case 1:
		return "0"
	case 2:
		return "0.00"
	case 3, 5, 6, 41, 42:
		return "#,##0"
	case 4, 7, 8, 43, 44:
		return "#,##0.00"
	case 9:
		return "0%"
	case 10:
		return "0.00%"
	case 11, 48:
		return "0.00E+00"
	case 14:
		return "yyyy-mm-dd"
	case 15:
		return "d-mmm-yy"
	case 16:
		return "d-mmm"
	case 17:
		return "mmm-yy"
	case 18:
		return "h:mm AM/PM"
	case 19:
		return "h:mm:ss AM/PM"
	case 20:
		return "h:mm"
	case 21:
		return "h:mm:ss"
	case 22:
		return "yyyy-mm-dd h:mm"
	case 27, 36, 50, 52, 57:
		return "yyyy年m月"
	case 28, 29, 51, 53, 54, 58:
		return "m月d日"
	case 30:
		return "m-d-yy"
	case 31:
		return "yyyy年m月d日"
	case 32, 34, 55:
		return "h时mm分"
	case 33, 35, 56:
		return "h时mm分ss秒"
	case 37, 38:
		return "#,##0;(#,##0)"
	case 39, 40:
		return "#,##0.00;(#,##0.00)"
	case 45:
		return "mm:ss"
	case 46:
		return "[h]:mm:ss"
	case 47:
		return "mm:ss.0"
	}
	return "General"
}
