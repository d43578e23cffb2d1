package market

import (
	"cmp"
	"context"

	"kalo/internal/market/source"
	"kalo/internal/market/stock"
)

func (v *Service) desk(catalog *source.Catalog, fresh bool) stock.Desk {
	return stock.Desk{Catalog: catalog, Dir: v.config.Home().Join("filings"), Now: v.client.Now(), Fresh: fresh}
}

// about makes a method of a question about one company.
func about[R any](v *Service, ask func(context.Context, stock.Desk, stock.Code, MarketRequest) (R, error)) func(context.Context, MarketRequest) (R, error) {
	return func(ctx context.Context, r MarketRequest) (none R, err error) {
		catalog, err := v.client.Open()
		if err != nil {
			return none, err
		}
		desk := v.desk(catalog, r.Fresh)
		code, err := desk.Resolve(ctx, r.Code)
		if err != nil {
			return none, err
		}
		return ask(ctx, desk, code, r)
	}
}

// FilingList is the result of market.filings.
type FilingList struct {
	Code    stock.Code     `json:"code"`
	Filings []stock.Filing `json:"filings"`
}

func filings(ctx context.Context, d stock.Desk, code stock.Code, r MarketRequest) (FilingList, error) {
	list, err := d.Filings(ctx, code, r.Type, r.Year)
	return FilingList{code, list}, err
}

func filing(ctx context.Context, d stock.Desk, code stock.Code, r MarketRequest) (stock.FilingFiles, error) {
	return d.Get(ctx, code, r.Type, r.Year)
}

func excerpt(ctx context.Context, d stock.Desk, code stock.Code, r MarketRequest) (stock.FilingExcerpt, error) {
	files, err := filing(ctx, d, code, r)
	switch {
	case err != nil:
		return stock.FilingExcerpt{}, err
	case r.Find != "":
		return files.Find(r.Find), nil
	}
	return files.Page(r.Page)
}

func metrics(ctx context.Context, d stock.Desk, code stock.Code, r MarketRequest) (stock.FilingMetrics, error) {
	return d.Figures(ctx, code, cmp.Or(r.Periods, stock.DefaultPeriods))
}

func checkup(ctx context.Context, d stock.Desk, code stock.Code, r MarketRequest) (stock.StockCheckup, error) {
	return d.Checkup(ctx, code, cmp.Or(r.Days, stock.DefaultDays))
}
