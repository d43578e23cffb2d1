// Package stock gathers the facts about one A-share company: a check-up, its reports and their figures.
//
// It computes and never judges: every threshold is in a skill's text.
package stock

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"kalo/internal/fault"
	"kalo/internal/fold"
	"kalo/internal/market/source"
)

const maxCandidates = 8

var codePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(sh|sz|bj)[.:]?)?(\d{6})(?:\.?(sh|ss|sz|bj))?$`)
})

// Code is a company's six digits.
type Code string

// Exchange returns sh, sz or bj.
func (c Code) Exchange() string {
	switch {
	case c[0] == '4' || c[0] == '8' || c[:2] == "92":
		return "bj"
	case c[0] == '6' || c[0] == '9':
		return "sh"
	}
	return "sz"
}

// dailyLimit is how far the price may rise in a day, in percent.
func (c Code) dailyLimit() float64 {
	switch {
	case c.Exchange() == "bj":
		return 30
	case c[:2] == "30" || c[:2] == "68":
		return 20
	}
	return 10
}

// Resolve reads a code as people type it, or finds the company with a name.
func (d Desk) Resolve(ctx context.Context, typed string) (Code, error) {
	text := squeeze(typed)
	match := codePattern().FindStringSubmatch(text)
	switch {
	case match == nil && strings.Trim(text, "0123456789.") == "":
		return "", fault.Invalid.Errorf("%.40q is not an A-share; give six digits, such as 600519, or a name", typed)
	case match == nil:
		return d.search(ctx, text)
	}
	code := Code(match[2])
	if strings.ContainsAny(match[2][:1], "157") {
		return "", fault.Invalid.Errorf("%s is a fund or a bond, not a company", code)
	}
	for _, said := range []string{match[1], strings.Replace(match[3], "ss", "sh", 1)} {
		if said != "" && said != code.Exchange() {
			return "", fault.Invalid.Errorf("%s is not a company; the share with that number is %s%s", text, code.Exchange(), code)
		}
	}
	return d.renumbered(ctx, code), nil
}

// renumbered returns the 920 code that has replaced an older one in Beijing, where cninfo's id for the company still holds that.
func (d Desk) renumbered(ctx context.Context, code Code) Code {
	if code.Exchange() != "bj" || code[:2] == "92" {
		return code
	}
	list, _ := d.Catalog.Table(ctx, "stock_list", source.Query{Fresh: d.Fresh}) // without it, the code stays as typed
	for _, row := range list.Rows {
		if row.Text("org") == "gfbj0"+string(code) && isCode(row.Text("code")) {
			return Code(row.Text("code"))
		}
	}
	return code
}

func isCode(text string) bool { return len(text) == 6 && codePattern().MatchString(text) }

// squeeze evens out case, spaces and full-width letters, which names such as 万 科Ａ have.
func squeeze(text string) string { return strings.Join(strings.Fields(fold.String(text)), "") }

func (d Desk) search(ctx context.Context, name string) (Code, error) {
	list, err := d.Catalog.Table(ctx, "stock_list", source.Query{Fresh: d.Fresh})
	if err != nil {
		return "", fmt.Errorf("the name cannot be looked up, so give the six-digit code (%w)", err)
	}
	var exact, partial []source.Row
	for _, row := range list.Rows {
		switch listed := squeeze(row.Text("name")); {
		case !isCode(row.Text("code")):
		case listed == name || row.Text("pinyin") == name:
			exact = append(exact, row)
		case strings.Contains(listed, name):
			partial = append(partial, row)
		}
	}
	if len(exact) == 0 {
		exact = partial
	}
	switch len(exact) {
	case 0:
		return "", fault.NotFound.Errorf("no A-share is called %.40q; try its short name or its six-digit code", name)
	case 1:
		return Code(exact[0].Text("code")), nil
	}
	var names []string
	for _, row := range exact[:min(len(exact), maxCandidates)] {
		names = append(names, row.Text("code")+" "+row.Text("name"))
	}
	return "", fault.Invalid.Errorf("%d companies match %.40q; give a code, such as %s", len(exact), name, strings.Join(names, ", "))
}
