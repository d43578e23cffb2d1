package markettest

import (
	"fmt"
	"strings"
	"time"
)

func futures() map[string]string {
	quotes := map[string]string{}
	for code, price := range map[string]string{"GC": "4512.404", "SI": "66.2151", "HG": "641.35", "CL": "101.532"} {
		quotes["hf_"+code] = price + ",,101.520,101.530,101.640,99.750,{time},99.900,100.170,0,1,2,{date},纽约期货,0"
	}
	return quotes
}

func sina() map[string]string {
	quotes := futures()
	quotes["DINIW"] = "{time},98.6322,98.6322,98.7955,2668,98.8019,98.8958,98.6290,98.6322,美元指数,{date}"
	quotes["fx_susdcny"] = "{time},6.7683000000,6.7693000000,6.7766000000,202.0000000000,6.7731000000,6.7731000000,6.7529000000,6.7688000000," +
		"在岸人民币,-0.1151,-0.0078,0.0202,此行情由新浪财经计算得出,0.0000,0.0000,,{date}"
	quotes["gb_ixic"] = "纳斯达克,26099.7742,-1.03,{date} 05:30:00,-271.1149,26031.6697"
	quotes["gb_inx"] = "标普500指数,7627.9400,-0.46,{date} 05:30:00,-35.49,7637.18"
	quotes["hkHSI"] = "HSI,恒生指数,25900.000,25884.430,26100.000,25800.000,26009.400,124.970,0.480,0,0,1,1,0,0,28056.1,22518.0,{slashed},16:09"
	quotes["sh000001"] = "上证指数,3894.4,3894.4,3903.7210,3910.0,3890.0,0,0,506633900,1018568350000," + strings.Repeat("0,", 20) + "{date},15:30:39,00,"
	quotes["s_sh000001"] = "上证指数,3903.7210,9.2986,0.24,5066339,101856835"
	quotes["s_sz399001"] = "深证成指,10888.35,77.98,0.72,6066339,114230970"
	quotes["s_sz399006"] = "创业板指,2218.30,0.00,0.00,2066339,51856835"
	quotes["s_sh000300"] = "沪深300,3999.6400,18.59,0.47,1066339,41856835"
	return quotes
}

func tencent() map[string]string {
	quote := func(name, price, at, change, turnover string) string {
		return "1~" + name + "~000000~" + price + "~1485.75" + strings.Repeat("~0", 25) + "~" + at + "~-46.75~" + change +
			"~1478.00~1428.00~1439.00/56976/8223838967~56976~" + turnover + "~0.46~21.89~~1478.00~1428.00~3.37~17988.67~17988.67~6.63"
	}
	quotes := futures()
	quotes["sh600519"] = quote("贵州茅台", "1439.00", "{packed}161441", "-3.15", "822384")
	quotes["bj920185"] = quote("贝特瑞", "25.10", "{packed}153000", "1.20", "9000")
	for _, index := range []string{"sh000001", "sz399001", "sz399006", "sh000300"} {
		quotes[index] = quote("指数", "3903.73", "{packed}161401", "0.25", "101856836")
	}
	quotes["whUSDCNY"] = "310~美元人民币~USDCNY~6.7689~0~{packed}153830~6.7766~6.7731~6.7731~6.7529~6.7683~6.7693~-0.0077~-0.11~{date}"
	quotes["whUSDX"] = "310~美元指数~USDX~98.6300~0~{packed}171200~98.8000~98.8100~98.9000~98.6200~~~-0.1700~-0.17~{date}"
	quotes["usIXIC"] = quote("纳斯达克", "26099.78", "{yesterday} 17:15:59", "-1.03", "0")
	quotes["usINX"] = quote("标普500", "7627.95", "{yesterday} 16:37:00", "-0.46", "0")
	quotes["hkHSI"] = quote("恒生指数", "26009.41", "{slashed} 16:09:30", "0.48", "0")
	return quotes
}

func (r *Replay) quotes(prefix, codes string, known map[string]string) (reply string) {
	for code := range strings.SplitSeq(codes, ",") {
		reply += prefix + code + `="` + known[code] + "\";\n"
	}
	return strings.NewReplacer("{date}", r.ago(0), "{yesterday}", r.ago(1), "{time}", r.Now.Format(time.TimeOnly),
		"{slashed}", r.Now.Format("2006/01/02"), "{packed}", r.Now.Format("20060102")).Replace(reply)
}

func (r *Replay) vix(request) string {
	return `{"data":{"symbol":"^VIX","current_price":15.22,"price_change_percent":2.2163,"last_trade_time":"` + r.ago(1) + `T16:15:01"}}`
}

func (r *Replay) bitcoin(request) string {
	return fmt.Sprintf(`{"symbol":"BTCUSDT","lastPrice":"71721.99000000","priceChangePercent":"1.282","closeTime":%d}`, r.Now.UnixMilli())
}

// indexes gives hundredths, unless fltt asks for decimals.
func indexes(q request) string {
	if q.Get("fltt") == "2" {
		return `{"rc":0,"data":{"total":1,"diff":[{"f2":3903.72,"f3":0.24,"f14":"上证指数"}]}}`
	}
	return `{"rc":0,"data":{"total":1,"diff":[{"f2":390372,"f3":24,"f14":"上证指数"}]}}`
}
