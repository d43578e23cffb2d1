package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"kalo/internal/fault"
)

const maxPages = 40

// Query says what to ask a source for.
type Query struct {
	// Subject tells this query's cache files from the source's others, and must be fit for a file name.
	Subject string
	// Vars fill the {names} of an endpoint, besides {page}, {today}, {day} and {since}.
	Vars map[string]string
	// Day is {day}, which is today if it is zero.
	Day time.Time
	// Days is how far back {since} lies; 30 if it is zero.
	Days  int
	Fresh bool // skip the cache
	// More says whether the rows so far call for the next page. If nil, one page is enough.
	More func([]Row) bool
}

// Reply is what an endpoint gave.
type Reply struct {
	Rows    []Row
	Fetched time.Time
	Host    string

	listed int // a page's rows, even those that held nothing
}

// Read asks one endpoint. An error starts with its host.
func (c *Catalog) Read(ctx context.Context, s Source, e Endpoint, q Query) (all Reply, err error) {
	name := s.ID
	if q.Subject != "" {
		name += "-" + q.Subject
	}
	if i := slices.IndexFunc(slices.Concat(s.Endpoints, s.History), func(other Endpoint) bool { return other.URL == e.URL }); i > 0 {
		name += "-" + strconv.Itoa(i)
	}
	if q.Day.IsZero() {
		q.Day = MarketDay(c.client.Now())
	}
	var previous []Row
	for page := 1; page <= maxPages; page++ {
		file := name
		if page > 1 {
			file += "-p" + strconv.Itoa(page)
		}
		reply, err := c.readPage(ctx, s, e, q, page, file)
		if err != nil {
			return Reply{}, fmt.Errorf("%s: %w", e.Host(), err)
		}
		if e.Daily() {
			for _, row := range reply.Rows {
				row.dateBy(q.Day)
			}
		}
		if page > 1 && slices.EqualFunc(reply.Rows, previous, Row.sameText) {
			break // cninfo answers a page past the last with an earlier one
		}
		all, previous = Reply{Rows: append(all.Rows, reply.Rows...), Fetched: reply.Fetched, Host: e.Host()}, reply.Rows
		if e.PageSize == 0 || reply.listed < e.PageSize || q.More == nil || !q.More(all.Rows) {
			break
		}
	}
	return all, nil
}

func (c *Catalog) readPage(ctx context.Context, s Source, e Endpoint, q Query, page int, file string) (Reply, error) {
	now := c.client.Now()
	fill := q.filler(now, page)
	r := request{
		url: fill(e.URL), form: fill(e.Form), headers: e.Headers,
		strict: s.Strict != nil && *s.Strict, timeout: replyTimeout, limit: maxReply,
	}
	e.Rows.Path = fill(e.Rows.Path)
	if text, at, ok := c.recall(file, r, time.Duration(*s.CacheSec)*time.Second); ok && !q.Fresh {
		if reply, err := e.parse(text); err == nil {
			reply.Fetched = at
			return reply, nil
		}
	}
	body, err := c.fetch(ctx, r)
	if err == nil {
		body, err = e.charset().NewDecoder().Bytes(body)
	}
	if err != nil {
		return Reply{}, err
	}
	reply, err := e.parse(string(body))
	if err == nil && s.Kind == Stock {
		err = e.checkFields(reply.Rows)
	}
	if err != nil {
		return Reply{}, err
	}
	c.remember(file, r, string(body), now)
	reply.Fetched = now
	return reply, nil
}

func (e Endpoint) charset() encoding.Encoding {
	if keyword(e.Encoding) == "gbk" {
		return simplifiedchinese.GB18030
	}
	return unicode.UTF8BOM
}

func (q Query) filler(now time.Time, page int) func(string) string {
	const compact = "20060102"
	today := MarketDay(now)
	pairs := []string{
		"{page}", strconv.Itoa(page), "{today}", today.Format(compact), "{day}", q.Day.Format(compact),
		"{since}", today.AddDate(0, 0, -cmp.Or(q.Days, 30)).Format(compact),
	}
	for name, value := range q.Vars {
		pairs = append(pairs, "{"+name+"}", url.QueryEscape(value))
	}
	return strings.NewReplacer(pairs...).Replace
}

// checkFields notices a changed shape: a required field that no row has, or has only as text where a number belongs.
func (e Endpoint) checkFields(rows []Row) error {
	for _, name := range slices.Sorted(maps.Keys(e.Fields)) {
		f := e.Fields[name]
		has := func(r Row) bool {
			return r[name].Text != "" && (f.Digits == nil || r.Number(name) != nil) && (len(e.AsOf) == 0 || !r[name].At.IsZero())
		}
		if len(rows) > 0 && !f.Optional && !slices.ContainsFunc(rows, has) {
			return changed("has no usable " + name)
		}
	}
	return nil
}

// Table returns the rows of the first of a source's endpoints that answers. An error names the source.
func (c *Catalog) Table(ctx context.Context, id string, q Query) (Reply, error) {
	s, err := c.Find(id)
	if err != nil {
		return Reply{}, err
	}
	if !s.On() {
		return Reply{}, fault.Unavailable.Errorf("%s: it is switched off in sources.json", id)
	}
	var failures Failures
	for i, e := range s.Endpoints {
		share, cancel := Share(ctx, len(s.Endpoints)-i)
		reply, err := c.Read(share, s, e, q)
		if cancel(); err == nil {
			return reply, nil
		}
		failures.Add(err)
	}
	return Reply{}, fault.Unavailable.Errorf("%s: %w", id, failures)
}

// Share gives an endpoint its part of the time that is left, so that one which hangs leaves its fallbacks a chance.
func Share(ctx context.Context, endpointsLeft int) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, time.Until(deadline)/time.Duration(min(endpointsLeft, 2)))
}

// Failures are the errors of several endpoints, on one line.
type Failures []error

// Add appends an error, unless it repeats one.
func (f *Failures) Add(err error) {
	if !slices.ContainsFunc(*f, func(known error) bool { return known.Error() == err.Error() }) {
		*f = append(*f, err)
	}
}

func (f Failures) Error() string {
	if len(f) == 0 {
		return ""
	}
	return strings.ReplaceAll(errors.Join(f...).Error(), "\n", "; ")
}

// Unwrap returns the errors.
func (f Failures) Unwrap() []error { return f }
