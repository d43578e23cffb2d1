package stock

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kalo/internal/fault"
	"kalo/internal/jsonfile"
	"kalo/internal/market/source"
)

// Desk answers one request about companies.
type Desk struct {
	Catalog *source.Catalog
	Dir     string // the home's filings folder
	Now     time.Time
	Fresh   bool // skip the cache
}

// orgID returns cninfo's own id for a company. Ids never change, so they are kept for good.
func (d Desk) orgID(ctx context.Context, code Code) (string, error) {
	path := filepath.Join(d.Dir, ".orgid.json")
	var known map[string]string
	if _, err := jsonfile.Load(path, &known); err == nil && known[string(code)] != "" {
		return known[string(code)], nil
	}
	list, err := d.Catalog.Table(ctx, "stock_list", source.Query{Fresh: d.Fresh})
	if err != nil {
		return "", err
	}
	known = map[string]string{}
	for _, row := range list.Rows {
		known[row.Text("code")] = row.Text("org")
	}
	if err := jsonfile.Save(path, []byte(jsonfile.Encode(known))); err != nil {
		slog.Warn("the companies' ids were not kept", "cause", err)
	}
	if known[string(code)] == "" {
		return "", fault.NotFound.Errorf("stock_list: no company has the code %s", code)
	}
	return known[string(code)], nil
}

// Read returns the rows of one source about a company.
func (d Desk) Read(ctx context.Context, id string, code Code) (source.Reply, error) {
	return d.read(ctx, id, code, source.Query{})
}

func (d Desk) read(ctx context.Context, id string, code Code, q source.Query) (none source.Reply, err error) {
	exchange, digits, year := code.Exchange(), string(code), d.Now.In(source.Shanghai()).Year()
	vars := map[string]string{
		"code": digits, "symbol": exchange + digits, "SYMBOL": strings.ToUpper(exchange) + digits,
		"secucode": digits + "." + strings.ToUpper(exchange), "secid": "0." + digits, "column": "szse", "category": "",
		"year_ends": fmt.Sprintf("%d-12-31,%d-12-31", year-1, year-2),
	}
	if exchange == "sh" {
		vars["secid"], vars["column"] = "1."+digits, "sse"
	}
	s, err := d.Catalog.Find(id)
	if err != nil {
		return none, err
	}
	if slices.ContainsFunc(s.Endpoints, func(e source.Endpoint) bool { return strings.Contains(e.URL+e.Form, "{org}") }) {
		if vars["org"], err = d.orgID(ctx, code); err != nil {
			return none, err
		}
	}
	maps.Copy(vars, q.Vars)
	q.Subject, q.Vars, q.Fresh = digits+q.Subject, vars, d.Fresh
	return d.Catalog.Table(ctx, id, q)
}
