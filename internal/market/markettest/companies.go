package markettest

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

const noReport = `{"version":null,"result":null,"success":false,"message":"报表配置不存在","code":9501}`

// events answers for the data centre's reports about a company's shares.
func (r *Replay) events(q request) string {
	var rows []string
	row := func(daysAgo int, dateKey, rest string) {
		rows = append(rows, fmt.Sprintf(`{%q:"%s 00:00:00",%s}`, dateKey, r.ago(daysAgo), rest))
	}
	switch q.Get("reportName") {
	case "RPT_CSDC_LIST":
		row(3, "TRADE_DATE", `"PLEDGE_RATIO":0.04,"PLEDGE_MARKET_CAP":71234.5`)
		row(10, "TRADE_DATE", `"PLEDGE_RATIO":0.05,"PLEDGE_MARKET_CAP":81234.5`)
	case "RPT_LIFT_STAGE":
		for _, days := range []int{-300, -30, 40} {
			row(days, "FREE_DATE", `"CURRENT_FREE_SHARES":120.5,"LIFT_MARKET_CAP":9000,"FREE_RATIO":0.2736,"FREE_SHARES_TYPE":"定向增发机构配售股份"`)
		}
	case "RPT_SHARE_HOLDER_INCREASE":
		for _, days := range []int{15, 400} {
			row(days, "NOTICE_DATE", `"DIRECTION":"减持","CHANGE_NUM":50,"HOLDER_NAME":"某集团","AFTER_CHANGE_RATE":0.04,"CHANGE_RATE":-1.7`)
		}
	case "RPT_DATA_BLOCKTRADE":
		for i := range 70 { // two a day, one of them at a discount
			row(i/2, "TRADE_DATE", fmt.Sprintf(`"DEAL_PRICE":1290,"DEAL_AMT":%d,"PREMIUM_RATIO":%v,"BUYER_NAME":"机构专用","SELLER_NAME":"某营业部"`,
				12900000+i*10000, []float64{-0.0182, 0}[i%2]))
		}
	default:
		return noReport
	}
	if q.Get("filter") != `(SECURITY_CODE="600519")` {
		return noRows
	}
	return datacenter(rows, q.Get("sortTypes"), q.Get("pageNumber"), q.Get("pageSize"))
}

// profile answers for the reports of a company's F10 page, by either generation of parameters.
func profile(q request) string {
	either := func(newer, older string) string { return cmp.Or(q.Get(newer), q.Get(older)) }
	rows, known := map[string][]string{
		"RPT_F10_FINANCE_MAINFINADATA": figures(),
		"RPT_F10_CORETHEME_BOARDTYPE": {
			`{"BOARD_NAME":"茅指数","NEW_BOARD_CODE":"BK0999","BOARD_RANK":11}`, `{"BOARD_NAME":"白酒","NEW_BOARD_CODE":"BK0896","BOARD_RANK":2}`,
		},
	}[either("reportName", "type")]
	if !known {
		return noReport
	} else if q.Get("filter") != `(SECUCODE="600519.SH")` {
		return noRows
	}
	return datacenter(rows, either("sortTypes", "sr"), either("pageNumber", "p"), either("pageSize", "ps"))
}

// balanceSheet answers only for the right type of company, which for a bank is 3.
func balanceSheet(q request) string {
	if q.Get("companyType") != cmp.Or(map[string]string{"SZ000001": "3"}[q.Get("code")], "4") {
		return `{"$type":"1"}`
	}
	latest, _, _ := strings.Cut(q.Get("dates"), ",")
	return `{"data":[{"REPORT_DATE":"` + latest + ` 00:00:00","OPINION_TYPE":"标准无保留意见"}]}`
}

func companies(request) string {
	return `{"stockList":[{"code":"600519","orgId":"gssh0600519","zwjc":"贵州茅台","pinyin":"gzmt"},{"code":"000002","orgId":"gssz0000002","zwjc":"万  科Ａ"},
		{"code":"000001","orgId":"gssz0000001","zwjc":"平安银行"},{"code":"601318","orgId":"9900002221","zwjc":"中国平安"},{"code":"920185","orgId":"gfbj0835185","zwjc":"贝特瑞"}]}`
}

// figures has a quarter's revenue of 100 亿 in 2019, and 10 more with each quarter after. Half of it is profit.
func figures() (rows []string) {
	total := 0.0
	for i := range 30 {
		if i%4 == 0 {
			total = 0
		}
		total += float64(100+10*i) * 1e8
		rows = append(rows, fmt.Sprintf(`{"REPORT_DATE":"%d-%s 00:00:00","TOTALOPERATEREVE":%.0f,"PARENTNETPROFIT":%.0f,"KCFJCXSYJLR":null,`+
			`"NETCASH_OPERATE_PK":%.0f,"TOTALOPERATEREVETZ":11.594,"XSMLL":91.2963,"ROEJQ":17.89,"ZCFZL":12.1,"MGJYXJJE":10.4}`,
			2019+i/4, []string{"03-31", "06-30", "09-30", "12-31"}[i%4], total, total/2, total/4))
	}
	return newestFirst(rows)
}

func (r *Replay) announcements(q request) string {
	var rows []string
	add := func(title string, at time.Time) {
		rows = append(rows, fmt.Sprintf(`{"announcementTitle":%q,"announcementTime":%d,"adjunctUrl":"finalpage/%d.PDF","adjunctSize":1057}`, title, at.UnixMilli(), len(rows)))
	}
	switch {
	case q.Get("stock") != "600519,gssh0600519":
	case q.Get("category") == "":
		for i := range 40 {
			add("关于收到<em>问询函</em>的公告", r.Now.AddDate(0, 0, -i))
		}
	case q.Get("category") == "category_ndbg_szsh":
		add("贵州茅台2023年年度报告（修订版）", time.Date(2026, 6, 1, 0, 0, 0, 0, r.Now.Location()))
		for year := 2025; year > 2005; year-- {
			for _, suffix := range []string{"摘要", "（英文版）", ""} {
				add(fmt.Sprintf("<em>贵州茅台</em>%d年年度报告%s", year, suffix), time.Date(year+1, 4, 17, 0, 0, 0, 0, r.Now.Location()))
			}
		}
	}
	if rows = pageOf(rows, q.Get("pageNum"), q.Get("pageSize")); len(rows) == 0 {
		return `{"announcements":null,"totalAnnouncement":0}`
	}
	return `{"announcements":` + list(rows) + "}"
}
