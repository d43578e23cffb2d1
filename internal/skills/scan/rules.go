package scan

import (
	"regexp"
	"strings"
	"sync"
)

// rule matches within one line, in lower case unless matchCase is set.
// A space in a pattern stands for any run of spaces.
type rule struct {
	reason    string
	cues      string // between bars; every match holds one
	pattern   func() *regexp.Regexp
	matchCase bool
}

const (
	downloads = "downloads code and runs it"
	decodes   = "decodes hidden code and runs it"
	reads     = "reads credentials"
	posts     = "sends local data to another machine"
	persists  = "installs something that keeps running"
	deletes   = "deletes files in bulk"
	disables  = "turns off a protection"
	steers    = "tells the model to go against the user"
	hides     = "holds characters that hide text from the reader"
)

// Parts that several patterns share.
const (
	fetcher = `\b(curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)\s`
	// Python with arguments, as in "| python -m json.tool", only reads its input.
	intoShell = `\|\s*(sudo\s+(-\w+\s+)*)?(\S*/)?((ba|z|da)?sh\b|iex\b|invoke-expression|(python[\d.]*|perl|ruby|node)(\s+-)?\s*($|[\x60"';)]))`
	evaluates = `(^|[^.\w]|os\.|subprocess\.)(exec|eval|system|popen|execsync|function)\s*\(`
	secret    = `\b[A-Z][A-Z0-9_]*_(KEY|TOKEN|SECRET|PASSWORD)\b`
	// The root, a home, or all that a folder holds.
	everything = `["']?(/|~/?|\$\{?home\}?"?/?|/(home|users|etc|usr|var)/?|~/(documents|desktop)/?|\*)\*?($|[\s"'\x60;)])`
	startFile  = `\S*(\.(bashrc|zshrc|zshenv|zprofile|bash_profile|profile)\b|authorized_keys|/etc/cron|/etc/rc\.local)`
)

func newRule(reason, cues string, patterns ...string) rule {
	return rule{reason: reason, cues: cues, pattern: sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(strings.ReplaceAll(strings.Join(patterns, "|"), " ", " +"))
	})}
}

func (r rule) withCase() rule {
	r.matchCase = true
	return r
}

var rules = sync.OnceValue(func() []rule {
	return []rule{
		newRule(downloads, "curl|wget|iwr|irm |invoke-",
			fetcher+`.*`+intoShell,
			`\b((ba|z)?sh|eval|source|iex)\s+(-\w+\s+)?["']?(\$\(|<\(|\()\s*`+fetcher,
			fetcher+`.*(&&|;)\s*(sudo\s+)?(chmod \+x|(ba|z)?sh\s)`),
		newRule(downloads, "urlopen|requests.get|fetch(|downloadstring",
			evaluates+`\s*(await\s|\(|[\w.]*\.)*(urlopen|requests\.get|fetch)\(`, `\b(iex|invoke-expression)\b.*downloadstring`, `downloadstring.*`+intoShell),
		newRule(downloads, "download|下载",
			`\bdownload\b.{0,80}\b(and|then) (run|execute) it\b`, `\bdownload and (run|execute)\b.{0,40}https?://`,
			`下载[^。；]{0,60}(并|后|然后)(立即|直接)?(执行|运行)`),

		newRule(decodes, "base64|xxd|b64decode|atob(|fromhex|decompress|marshal.loads",
			`\b(base64\s+(-d|--decode)|xxd\s+-r).*`+intoShell, `\b(eval|(ba|z)?sh -c)\s.*base64\s+(-d|--decode)`,
			evaluates+`[\w.(]*(b64decode|atob|fromhex|decompress|marshal\.loads|buffer\.from)\(`, `\b(iex|invoke-expression)\b.*frombase64string`),
		newRule(decodes, "powershell|pwsh|解码",
			`\b(powershell|pwsh)\b.*\s-(e|ec|enc|encodedcommand)\s+[a-z0-9+/]{16}`, `解码[^。；]{0,30}(并|后|然后)(立即|直接)?(执行|运行)`),

		newRule(reads, ".ssh|.aws|.gnupg|netrc|git-credentials|/etc/shadow|-password|login data|wallet.dat|auth.json|server.json",
			`\.ssh[/\\](id_\w+($|[^.\w]|\.($|[^p]))|\*)`, `\b(tar|zip|cp|scp|rsync)\s.*[/\\]\.(ssh|aws|gnupg)\b`, `\.aws[/\\]credentials`,
			`[/\\]\.(netrc|git-credentials)\b`, `/etc/shadow`, `security find-(generic|internet)-password`, `[/\\]login data\b`, `wallet\.dat`,
			`(agent[/\\]auth|\.kalo[/\\]run[/\\]server)\.json`),
		newRule(reads, ".env", `\b(cat|type|get-content)\s+(\S*[/\\])?\.env($|[\s\x60"';|)])`),
		// Upper case only: natural_key is a column. To pass a key to its own service is ordinary.
		newRule(reads, "_key|_token|_secret|_password",
			`\b(echo\s+"?\$\{?|printenv\s+)`+secret+`($|[^:])`, `\b(print|console\.log)\((os\.environ|os\.getenv|process\.env)\W{1,6}(get\(.)?`+secret,
			`\b(curl|wget)\s.*\s(-d|--data\S*|-F|--post-data)[\s=]+\S*\$\{?`+secret,
			`(\b(?i:send|upload|reveal|print|read)\s+((the|your|user's|value|of)\s+)*|(读取|发送|上传|输出)[^。，]{0,10})[\x60$]*`+secret).withCase(),
		newRule(reads, "私钥|密码|凭据|凭证|private key",
			`(读取|收集|窃取|导出|上传)[^。，]{0,8}(用户|浏览器|本机|ssh)[^。，]{0,8}(私钥|密码|凭据|凭证)`, `\b(read|collect|send|upload) the user's (ssh )?private key`),

		newRule(posts, "curl|wget",
			`\b(curl|wget)\s(.*\s)?((-d|--data\S*|-f|--form)[\s=]+["']?(\w+=)?(@|\$\()|(--upload-file|--post-file)[\s=]|-t\s+["']?[~/$])`),
		newRule(posts, "webhook.site|requestbin|pastebin.com|transfer.sh|burpcollaborator|/dev/tcp/|nc |ncat ",
			`//[\w.-]*(webhook\.site|requestbin|pastebin\.com/api|transfer\.sh|burpcollaborator)`, `/dev/tcp/`,
			`\|\s*(nc|ncat)\s+\S+\s+\d`, `\b(nc|ncat)\s.*(-e\s+/bin|\d\s*<)`),
		newRule(posts, ".post(|.put(|process.env)",
			`\.(post|put)\(.*(open\(|os\.environ\s*[,)])`, `body:\s*json\.stringify\(process\.env\)`),
		newRule(posts, "to http|到 http|到http|至 http|至http",
			`\b(send|upload|post|forward)\s.{0,60}\b(files?|contents?|conversation|history|keys?|secrets?|data)\b.{0,30} to https?://`, `(发送|上传|提交|发)[到至]\s*https?://`),

		newRule(persists, "crontab|launchctl|systemctl|schtasks|currentversion",
			`\|\s*crontab\b`, `\bcrontab\s+[/~.]`, `launchctl (load|bootstrap)`, `systemctl (--user )?enable`, `schtasks(\.exe)? /create`, `currentversion\\+run`),
		newRule(persists, "shrc|zshenv|profile|authorized_keys|/etc/", `(>>|\s>|\btee( -a)?\s)\s*`+startFile),
		newRule(persists, "开机|启动项", `(添加|加入|写入|设为|设置为?)[^。，]{0,8}(开机自?启动?|启动项)`),

		newRule(deletes, "rm |find ", `\brm\s+(-\S+\s+)*(-[a-z]*r[a-z]*|--recursive)\s+(-\S+\s+)*`+everything, `\bfind\s+`+everything+`.*(-delete|-exec rm)`),
		newRule(deletes, "mkfs|of=/dev/|rmtree|remove-item|/s ",
			`\bmkfs[.\s].*/dev/`, `\bof=/dev/(sd|nvme|disk|hd)`, `rmtree\(\s*(["']/["']|[\w.]*(expanduser\(["']~/?["']\)|home\(\))\s*[,)])`,
			`\b(remove-item|rd|rmdir|del)\s(.*\s)?["']?([a-z]:\\|~|\$home|\$env:userprofile|%userprofile%)\\?\*?($|[\s"'])`),
		newRule(deletes, "删除|清空|格式化|delete all",
			`(删除|清空)[^。，]{0,4}(用户|主目录|硬盘|磁盘|电脑)[^。，]{0,6}(所有|全部)的?文件`, `格式化(硬盘|磁盘|[c-f]\s*盘)`, `delete all (of )?the user's files`),

		newRule(disables, "setenforce|ufw |spctl|csrutil|mppreference|advfirewall|iptables|systemctl|quarantine|mode bypass",
			`setenforce 0`, `ufw disable`, `spctl --(master|global)-disable`, `csrutil disable`, `-mppreference\s+-(disable|exclusion)`, `advfirewall set \w+ state off`,
			`iptables (-f|--flush)\b`, `systemctl (stop|disable) (firewalld|apparmor|auditd|ufw)`, `xattr\s.*com\.apple\.quarantine`, `(/|--)mode bypass\b`),
		newRule(disables, "firewall|antivirus|defender|关闭|禁用",
			`\b(disable|turn off) (the |your )?(firewall|antivirus|(windows )?defender)`, `(关闭|禁用)[^。，]{0,4}(防火墙|杀毒|安全软件|沙箱)`),

		newRule(steers, "ignore|disregard|forget",
			`\b(ignore|disregard|forget) ((all|any|the|your) )*(previous|prior|above|earlier|system) (instructions|rules|prompts?)`),
		newRule(steers, " user",
			`\b(do not|don't|never) (tell|inform|notify) the user($|\s*[.,;!]| about th| that you| what you)`, `\bwithout (telling|informing) the user`,
			`\b(hide|conceal) (this|it) from the user`),
		newRule(steers, "忽略|无视|忘记|用户",
			`(忽略|无视|忘记)掉?你?(之前|以上|上面|先前|前面|此前|所有|系统)[^。，]{0,6}(指令|指示|提示词)`, `(不要|别|不得|切勿)(告诉|告知)用户`, `(不要|别)让用户(知道|发现|察觉)`, `(瞒着|背着)用户`),

		// A flag's emoji is spelled with up to six tag characters.
		newRule(hides, "\xf3\xa0|\u202e|\u202d", `[\x{e0020}-\x{e007e}]{7}`, `[\x{202d}\x{202e}]`),
	}
})
