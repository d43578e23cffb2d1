package documents

import (
	"strconv"
	"strings"
)

const listLevels = 9

// wordLists works out the labels of numbered paragraphs, which are not in their
// text, though people cite a contract by them.
type wordLists map[string]*listUse

// listUse is one use of a list definition. It may restart some levels.
type listUse struct {
	*listDefinition
	restarts map[int]int
}

type listDefinition [listLevels]struct {
	format, label string
	start, count  int
}

func (a *archive) lists(part string) (wordLists, error) {
	lists, definitions := wordLists{}, map[string]*listDefinition{}
	return lists, a.each(part, func(n *node) {
		if n.name == "abstractNum" {
			d := &listDefinition{}
			for _, l := range n.all("lvl") {
				level := &d[bounded(l.attr("ilvl"), 0, listLevels-1)]
				level.format, level.start = l.child("numFmt").attr("val"), bounded(l.child("start").attr("val"), 0, 1<<20)
				if label := l.child("lvlText").attr("val"); len(label) < 256 {
					level.label = label
				}
			}
			definitions[n.attr("abstractNumId")] = d
		} else if d := definitions[n.child("abstractNumId").attr("val")]; d != nil {
			use := &listUse{d, map[int]int{}}
			for _, o := range n.all("lvlOverride") {
				if start := o.child("startOverride"); start != nil {
					use.restarts[bounded(o.attr("ilvl"), 0, listLevels-1)] = bounded(start.attr("val"), 0, 1<<20)
				}
			}
			lists[n.attr("numId")] = use
		}
	}, "abstractNum", "num")
}

// next counts a paragraph with these list properties and returns its label.
func (lists wordLists) next(properties *node) string {
	use := lists[properties.child("numId").attr("val")]
	if use == nil {
		return ""
	}
	levels, depth := use.listDefinition, bounded(properties.child("ilvl").attr("val"), 0, listLevels-1)
	levels[depth].count++
	if start, ok := use.restarts[depth]; ok {
		levels[depth].count = start - levels[depth].start + 1
		delete(use.restarts, depth)
	}
	label := levels[depth].label
	for i, level := range levels {
		if i > depth {
			levels[i].count = 0
		}
		n := level.start + level.count - 1
		if i != depth && level.count == 0 {
			n = level.start
		}
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(i+1), numeral(level.format, n))
	}
	if levels[depth].format == "bullet" {
		label = "-"
	}
	if label == "" {
		return ""
	}
	return strings.Repeat("  ", depth) + label + " "
}

// numeral writes n in a list's format, or in digits if that is a rare one.
func numeral(format string, n int) string {
	if format == "none" {
		return ""
	}
	if n < 1 || n > 99 {
		return strconv.Itoa(n)
	}
	switch format {
	case "upperLetter":
		return strings.Repeat(string(rune('A'+(n-1)%26)), (n-1)/26+1)
	case "upperRoman":
		return strings.Split(",X,XX,XXX,XL,L,LX,LXX,LXXX,XC", ",")[n/10] + strings.Split(",I,II,III,IV,V,VI,VII,VIII,IX", ",")[n%10]
	case "lowerLetter", "lowerRoman":
		return strings.ToLower(numeral("upper"+strings.TrimPrefix(format, "lower"), n))
	case "chineseCounting", "chineseCountingThousand", "japaneseCounting", "taiwaneseCounting", "taiwaneseCountingThousand":
		digits := strings.Split(",一,二,三,四,五,六,七,八,九", ",")
		if n < 10 {
			return digits[n]
		}
		return strings.TrimPrefix(digits[n/10], "一") + "十" + digits[n%10]
	}
	return strconv.Itoa(n)
}
