package markettest

import (
	"net/http"
	"net/url"
	"strings"
)

// request is what a reply depends on.
type request struct {
	url.Values
	path string // after the route's address
}

// route is an address, with all that the clients named in docs/market.md send to it.
type route struct {
	address string // the method, host and path; a final * stands for the rest
	referer string // a part of it
	needs   string // parameters, each a name or NAME=VALUE
	reply   func(request) string
}

func (r *Replay) routes() []route {
	const (
		sorted  = "pageNumber pageSize sortColumns sortTypes filter reportName columns=ALL "
		ticker  = "symbol=BTCUSDT"
		candles = "symbol=BTCUSDT interval=1d"
	)
	return []route{
		{"GET hq.sinajs.cn/list=*", "finance.sina.com.cn", "", func(q request) string { return r.quotes("var hq_str_", q.path, sina()) }},
		{"GET qt.gtimg.cn/q=*", "", "", func(q request) string { return r.quotes("v_", q.path, tencent()) }},
		{"GET web.ifzq.gtimg.cn/appstock/app/kline/kline", "", "param", r.bars},
		{"GET web.ifzq.gtimg.cn/appstock/app/fqkline/get", "", "param", r.olderBars},
		{"GET proxy.finance.qq.com/ifzqgtimg/appstock/app/newfqkline/get", "", "param", r.bars},
		{"GET stock2.finance.sina.com.cn/futures/api/jsonp.php/var _S=/GlobalFuturesService.getGlobalFuturesDailyKLine", "", "symbol source=web", r.futuresDays},
		{"GET cdn.cboe.com/api/global/delayed_quotes/quotes/_VIX.json", "", "", r.vix},
		{"GET cdn.cboe.com/api/global/delayed_quotes/charts/historical/_VIX.json", "", "", r.vixDays},
		{"GET api.binance.com/api/v3/ticker/24hr", "", ticker, r.bitcoin},
		{"GET api.binance.com/api/v3/klines", "", candles, r.bitcoinDays},
		{"GET data-api.binance.vision/api/v3/ticker/24hr", "", ticker, r.bitcoin},
		{"GET data-api.binance.vision/api/v3/klines", "", candles, r.bitcoinDays},
		{
			"GET query.sse.com.cn/marketdata/tradedata/queryMargin.do", "www.sse.com.cn",
			"isPagination=true beginDate endDate pageHelp.pageSize pageHelp.pageNo=1 pageHelp.beginPage=1 pageHelp.cacheSize=1 pageHelp.endPage", r.margins,
		},
		{"GET push2.eastmoney.com/api/qt/ulist.np/get", "", "fields=f2,f3,f14 secids", indexes},
		{"GET push2ex.eastmoney.com/getTopicZTPool", "", "ut=7eea3edcaed734bea9cbfc24409ed989 dpt=wz.ztzt Pageindex=0 pagesize sort=fbt:asc date", r.pool},
		{"GET push2his.eastmoney.com/api/qt/stock/kline/get", "", "secid fields1 fields2 klt=101 fqt beg end", r.indexDays},
		{"GET push2his.eastmoney.com/api/qt/stock/fflow/daykline/get", "", "secid lmt=0 klt=101 fields1 fields2 ut=b2884a393a59ad64002292a3e90d46a5", r.fundFlow},
		{"GET datacenter.eastmoney.com/api/data/get", "", "type=RPTA_WEB_TREASURYYIELD sty=ALL st=SOLAR_DATE sr p ps token=894050c76af8597a853f5b408b759f5d", r.yields},
		{"GET datacenter.eastmoney.com/securities/api/data/get", "", "type sty=APP_F10_MAINFINADATA filter st sr p ps source=HSF10 client=PC", profile},
		{"GET datacenter.eastmoney.com/securities/api/data/v1/get", "", sorted + "source=HSF10 client=PC", profile},
		{"GET datacenter-web.eastmoney.com/api/data/v1/get", "", sorted + "source=WEB client=WEB", r.events},
		{"GET emweb.securities.eastmoney.com/PC_HSF10/NewFinanceAnalysis/zcfzbAjaxNew", "", "companyType reportDateType=0 reportType=1 dates code", balanceSheet},
		{"GET www.cninfo.com.cn/new/data/szse_stock.json", "", "", companies},
		{"POST www.cninfo.com.cn/new/hisAnnouncement/query", "", "stock column=szse tabName=fulltext pageSize=30 pageNum", r.announcements},
		{"GET static.cninfo.com.cn/finalpage/*", "", "", func(request) string { return report }},
	}
}

// answer refuses any request that a route does not describe.
func (r *Replay) answer(req *http.Request) (status int, body string) {
	address := req.Method + " " + req.URL.Path[1:]
	for _, route := range r.routes() {
		start, open := strings.CutSuffix(route.address, "*")
		rest, found := strings.CutPrefix(address, start)
		if !found || rest != "" && !open {
			continue
		}
		if !strings.Contains(req.Referer(), route.referer) || strings.HasPrefix(req.UserAgent(), "Go-http-client") {
			return http.StatusForbidden, "Forbidden"
		}
		for need := range strings.FieldsSeq(route.needs) {
			name, value, fixed := strings.Cut(need, "=")
			if got := req.Form.Get(name); got == "" || strings.Contains(got, "{") || fixed && got != value {
				return http.StatusBadRequest, "It needs " + need
			}
		}
		return http.StatusOK, route.reply(request{req.Form, rest})
	}
	return http.StatusNotFound, ""
}
