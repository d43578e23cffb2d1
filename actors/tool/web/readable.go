package web

import (
	"bytes"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"

	readability "codeberg.org/readeck/go-readability/v2"
	"codeberg.org/readeck/go-readability/v2/render"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
)

const (
	maxTags = 300_000

	// Finding the article takes time in proportion to the nodes times their
	// depth, and cannot be interrupted. A heavier page is given whole.
	maxArticleWeight = 500_000
)

// readable turns a response into text.
func readable(body []byte, contentType string, address *url.URL) (string, error) {
	if len(body) == 0 {
		return "", nil
	}
	sniffed := http.DetectContentType(body)
	kind, params, _ := mime.ParseMediaType(contentType)
	isHTML := kind == "text/html" || kind == "application/xhtml+xml" || kind == "" && strings.HasPrefix(sniffed, "text/html")
	switch {
	case isHTML:
	case !strings.HasPrefix(sniffed, "text/") && !strings.HasPrefix(params["charset"], "utf"):
		return "", fmt.Errorf("it is a file (%s) of %d bytes, not text; download it with bash, then use read_file", sniffed, len(body))
	case params["charset"] == "":
		contentType = "text/plain; charset=utf-8" // the library's default is the one for HTML
	}
	decoded, err := charset.NewReader(bytes.NewReader(body), contentType)
	if err != nil {
		return "", err
	}
	data, err := io.ReadAll(decoded)
	if err != nil {
		return "", err
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if isHTML {
		return articleText(data, address)
	}
	return string(data), nil
}

// articleText returns a page's main content, or all its text if none stands out.
func articleText(page []byte, address *url.URL) (string, error) {
	if bytes.Count(page, []byte("<")) > maxTags {
		return "", fmt.Errorf("it has over %d tags; download it with bash and use grep", maxTags)
	}
	content, err := html.Parse(bytes.NewReader(page))
	if err != nil {
		return "", err
	}
	title := ""
	if weight(content, 0) <= maxArticleWeight {
		parser := readability.NewParser()
		if article, err := parser.ParseDocument(content, address); err == nil && article.Node != nil {
			content, title = article.Node, article.Title()
		}
	}
	markUp(content, address)
	text := strings.TrimSpace(render.InnerText(content))
	if title != "" {
		text = "# " + title + "\n\n" + text
	}
	return text, nil
}

// weight sums the depths of the nodes under n.
func weight(n *html.Node, depth int) int {
	total := depth
	for child := range n.ChildNodes() {
		total += weight(child, depth+1)
	}
	return total
}

// markUp writes into the text, as Markdown, what plain text would lose.
func markUp(content *html.Node, address *url.URL) {
	for _, n := range slices.Collect(content.Descendants()) {
		switch n.DataAtom {
		case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
			surround(n, "## ", "")
		case atom.Li:
			surround(n, "- ", "")
		case atom.Pre:
			surround(n, "```\n", "\n```")
		case atom.A:
			if target := linkTarget(n, address); target != "" {
				surround(n, "[", "]("+target+")")
			}
		default:
		}
	}
}

func surround(n *html.Node, before, after string) {
	if n.FirstChild != nil {
		n.InsertBefore(&html.Node{Type: html.TextNode, Data: before}, n.FirstChild)
		n.AppendChild(&html.Node{Type: html.TextNode, Data: after})
	}
}

// linkTarget returns where a link leads, if that is another web page.
func linkTarget(link *html.Node, address *url.URL) string {
	i := slices.IndexFunc(link.Attr, func(attr html.Attribute) bool { return attr.Key == "href" })
	if i < 0 || strings.HasPrefix(link.Attr[i].Val, "#") {
		return ""
	}
	target, err := address.Parse(link.Attr[i].Val)
	if err != nil || target.Scheme != "http" && target.Scheme != "https" {
		return ""
	}
	return target.Redacted()
}
