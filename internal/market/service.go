// Package market is the research desk: macro snapshots and their history, company
// reports, and check-ups, offered as methods, as a tool and as a daily watch.
//
// It states facts and calls no model; judgement is left to the skills. All that
// lasts is in the home's market and filings folders.
package market

import (
	"cmp"
	"context"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"kalo/config"
	"kalo/internal/fault"
	"kalo/internal/jsonfile"
	"kalo/internal/market/macro"
	"kalo/internal/market/source"
	"kalo/internal/rpc"
)

// EventChanged says that there is a new snapshot, history or check of the sources. It has no data.
const EventChanged = "market.changed"

// Service answers for the market.
type Service struct {
	config  *config.Source
	client  *source.Client
	history macro.History
	changed func()

	saving sync.Mutex // of latest.json and status.json
}

// New returns a Service that calls changed when it has something new to show. It touches no file.
func New(settings *config.Source, now func() time.Time, changed func()) *Service {
	dir := settings.Home().Join("market")
	proxySet := func() bool {
		current, _ := settings.Settings() // usable even beside an error
		return current.Proxy != ""
	}
	return &Service{
		config: settings, changed: changed, history: macro.History(filepath.Join(dir, "daily.jsonl")),
		client: &source.Client{Dir: dir, HTTP: settings.HTTPClient(), Now: now, ProxySet: proxySet},
	}
}

// MarketRequest is the parameters of most methods, each of which reads those that concern it.
type MarketRequest struct {
	Code    string `json:"code,omitempty"` // or a name
	Source  string `json:"source,omitempty"`
	Type    string `json:"type,omitempty"`
	Year    int    `json:"year,omitempty"`
	Periods int    `json:"periods,omitempty"`
	Days    int    `json:"days,omitempty"`
	Window  *int   `json:"window,omitempty"` // zero is all
	Find    string `json:"find,omitempty"`
	Page    int    `json:"page,omitempty"`
	Fresh   bool   `json:"fresh,omitempty"`
}

// Register adds the market's methods and its event.
func (v *Service) Register(r *rpc.Registry) {
	rpc.EventType[rpc.Empty](r, EventChanged)
	rpc.Method(r, "market.now", v.now)
	rpc.Method(r, "market.append", v.append)
	rpc.Method(r, "market.analyze", v.analyze)
	rpc.Method(r, "market.charts", v.charts)
	rpc.Method(r, "market.backfill", v.backfill)
	rpc.Method(r, "market.export", v.export)
	rpc.Method(r, "market.import", v.importCSV)
	rpc.Method(r, "market.doctor", v.doctor)
	rpc.Method(r, "market.probe", v.probe)
	rpc.Method(r, "market.get", v.get)
	rpc.Method(r, "market.source", describe)
	rpc.Method(r, "market.filings", about(v, filings))
	rpc.Method(r, "market.filing", about(v, filing))
	rpc.Method(r, "market.read", about(v, excerpt))
	rpc.Method(r, "market.metrics", about(v, metrics))
	rpc.Method(r, "market.checkup", about(v, checkup))
}

// Problems returns a sentence if sources.json is broken.
func (v *Service) Problems() []string {
	if !exists(v.path("sources.json")) {
		return nil
	}
	if _, err := v.client.Open(); err != nil {
		return []string{err.Error()}
	}
	return nil
}

func (v *Service) path(name string) string { return filepath.Join(v.client.Dir, name) }

// take asks the macro sources, and keeps the outcome for the page and the doctor.
func (v *Service) take(ctx context.Context, fresh bool) (macro.MacroSnapshot, error) {
	catalog, err := v.client.Open()
	if err != nil {
		return macro.MacroSnapshot{}, err
	}
	book, err := v.history.Read()
	if err != nil {
		return macro.MacroSnapshot{}, err
	}
	snapshot := macro.Take(ctx, catalog, catalog.Of(source.Macro), book, v.client.Now(), fresh)
	if ctx.Err() != nil {
		return snapshot, ctx.Err() // the failures are ours, not the sources'
	}
	v.record(snapshot.Sources)
	if len(snapshot.Usable()) > 0 { // or a moment without a network would blank the page
		v.saving.Lock()
		v.save("latest.json", snapshot)
		v.saving.Unlock()
	}
	return snapshot, nil
}

// save writes a file that can be made again, so a failure is only logged.
func (v *Service) save(name string, value any) {
	if err := jsonfile.Save(v.path(name), []byte(jsonfile.Encode(value))); err != nil {
		slog.Warn("a market file was not saved", "file", name, "cause", err)
	}
}

func (v *Service) now(ctx context.Context, r MarketRequest) (macro.MacroSnapshot, error) {
	defer v.changed()
	return v.take(ctx, r.Fresh)
}

func (v *Service) append(ctx context.Context, _ MarketRequest) (macro.MacroAppended, error) {
	defer v.changed()
	v.client.Sweep()
	snapshot, err := v.take(ctx, true)
	if err != nil {
		return macro.MacroAppended{}, err
	}
	return v.history.Append(ctx, snapshot)
}

func (v *Service) window(r MarketRequest) (*macro.Book, int, error) {
	window := *cmp.Or(r.Window, new(macro.DefaultWindow))
	if window < 0 {
		return nil, 0, fault.Invalid.Errorf("window is %d; give a number of days, or 0 for all", window)
	}
	book, err := v.history.Read()
	return book, window, err
}

func (v *Service) analyze(_ context.Context, r MarketRequest) (macro.MacroAnalysis, error) {
	book, window, err := v.window(r)
	if err != nil {
		return macro.MacroAnalysis{}, err
	}
	return book.Analyze(window), nil
}

// MarketCharts is the result of market.charts.
type MarketCharts struct {
	Charts  []macro.MacroChart `json:"charts"`
	Samples int                `json:"samples"`
	Enough  int                `json:"enough"` // the samples that a percentile needs
}

func (v *Service) charts(_ context.Context, r MarketRequest) (MarketCharts, error) {
	book, window, err := v.window(r)
	if err != nil {
		return MarketCharts{}, err
	}
	catalog, _ := v.client.Open() // the built-in sources serve, and Problems tells
	var latest macro.MacroSnapshot
	if _, err := jsonfile.Load(v.path("latest.json"), &latest); err != nil {
		latest = macro.MacroSnapshot{} // the next snapshot replaces it
	}
	return MarketCharts{book.Charts(catalog, latest, window), len(book.Observed(window)), macro.EnoughDays}, nil
}

func (v *Service) backfill(ctx context.Context, r MarketRequest) (macro.MacroFilled, error) {
	catalog, err := v.client.Open()
	if err != nil {
		return macro.MacroFilled{}, err
	}
	defer v.changed()
	return v.history.Backfill(ctx, catalog, v.client.Now(), cmp.Or(r.Days, macro.DefaultBackfill))
}

// MarketExport is the result of market.export.
type MarketExport struct {
	CSV string `json:"csv"`
}

func (v *Service) export(context.Context, rpc.Empty) (MarketExport, error) {
	book, err := v.history.Read()
	if err != nil {
		return MarketExport{}, err
	}
	return MarketExport{book.CSV()}, nil
}

// MarketImport is the parameters of market.import.
type MarketImport struct {
	Data    []byte `json:"data"`
	Replace bool   `json:"replace,omitempty"`
}

func (v *Service) importCSV(ctx context.Context, p MarketImport) (macro.MacroFilled, error) {
	defer v.changed()
	return v.history.Import(ctx, p.Data, source.Day(v.client.Now()), p.Replace)
}
