package telegram

import (
	"fmt"
	"html"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	table "github.com/yuin/goldmark/v2/extension/ast"

	"kalo/internal/prose"
)

// maxEntities is how many tags of a message Telegram keeps. It drops the rest, and with them a link's address.
const maxEntities = 100

// toHTML turns Markdown into the few tags that Telegram knows. HTML in it stays text.
func toHTML(markdown string) string {
	p := page{source: []byte(markdown)}
	p.children(prose.Parse(p.source), "\n\n")
	return strings.TrimSpace(p.String())
}

type page struct {
	strings.Builder
	source []byte
	depth  int  // of lists
	quoted bool // quotes do not nest
	linked bool // a link holds neither code nor another link
	tags   int
}

func (p *page) escape(text string) { p.WriteString(html.EscapeString(text)) }

func (p *page) open(tag string) {
	p.tags++
	p.WriteString("<" + tag + ">")
}

func (p *page) children(n ast.Node, between string) {
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		if p.node(child); child.NextSibling() != nil {
			p.WriteString(between)
		}
	}
}

func (p *page) wrap(tag string, n ast.Node) {
	p.open(tag)
	p.children(n, "")
	p.WriteString("</" + tag + ">")
}

func (p *page) node(n ast.Node) {
	switch n := n.(type) {
	case *ast.Text:
		if p.escape(n.Value.Value(p.source)); n.SoftLineBreak() || n.HardLineBreak() {
			p.WriteByte('\n')
		}
	case *ast.Heading, *table.TableHeader:
		p.open("b")
		p.row(n)
		p.WriteString("</b>")
	case *ast.Emphasis:
		p.wrap("i", n)
	case *ast.Strong:
		p.wrap("b", n)
	case *table.Strikethrough:
		p.wrap("s", n)
	case *ast.CodeSpan:
		p.codeSpan(n.Value.Value(p.source))
	case *ast.CodeBlock:
		p.code(n)
	case *ast.Link:
		p.link(n, n.Destination.Value(p.source))
	case *ast.Image:
		p.link(n, n.Destination.Value(p.source))
	case *ast.AutoLink:
		p.escape(n.Label.Value(p.source))
	case *ast.RawHTML:
		p.escape(n.Value.Str(p.source))
	case *ast.HTMLBlock:
		p.escape(n.Value.Str(p.source))
	case *ast.Blockquote:
		p.quote(n)
	case *ast.List:
		p.list(n)
	case *table.Table, *table.TableBody:
		p.children(n, "\n")
	case *ast.ThematicBreak:
		p.WriteString("⸻")
	default:
		p.row(n)
	}
}

// row writes a node's children, with a bar between a table's cells.
func (p *page) row(n ast.Node) {
	if _, ok := n.FirstChild().(*table.TableCell); ok {
		p.children(n, " | ")
	} else {
		p.children(n, "")
	}
}

func (p *page) codeSpan(text string) {
	if p.linked {
		p.escape(text)
		return
	}
	p.open("code")
	p.WriteString(html.EscapeString(text) + "</code>")
}

func (p *page) code(n *ast.CodeBlock) {
	p.open("pre")
	p.WriteString("<code")
	if language, ok := n.Language(p.source); ok {
		fmt.Fprintf(p, ` class="language-%s"`, html.EscapeString(language))
	}
	p.WriteString(">" + html.EscapeString(strings.TrimSuffix(n.Value.Str(p.source), "\n")) + "</code></pre>")
}

// link makes a link only of a web address: tg://user is a mention.
func (p *page) link(n ast.Node, address string) {
	if p.linked || !strings.HasPrefix(address, "https://") && !strings.HasPrefix(address, "http://") {
		p.children(n, "")
		return
	}
	if p.tags >= maxEntities {
		p.children(n, "")
		p.escape(" (" + address + ")")
		return
	}
	p.open(`a href="` + html.EscapeString(address) + `"`)
	p.linked = true
	if p.children(n, ""); !n.HasChildren() {
		p.escape(address)
	}
	p.linked = false
	p.WriteString("</a>")
}

func (p *page) quote(n ast.Node) {
	if p.quoted {
		p.children(n, "\n")
		return
	}
	p.quoted = true
	p.open("blockquote")
	p.children(n, "\n")
	p.WriteString("</blockquote>")
	p.quoted = false
}

func (p *page) list(n *ast.List) {
	indent := strings.Repeat("  ", p.depth)
	p.depth++
	for item, number := n.FirstChild(), n.Start; item != nil; item, number = item.NextSibling(), number+1 {
		if n.IsOrdered() {
			fmt.Fprintf(p, "%s%d. ", indent, number)
		} else {
			p.WriteString(indent + "• ")
		}
		if p.children(item, "\n"); item.NextSibling() != nil {
			p.WriteByte('\n')
		}
	}
	p.depth--
}
