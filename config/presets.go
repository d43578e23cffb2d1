package config

// Preset is a provider that needs only a key.
type Preset struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	BaseURL string `json:"base_url"`
	API     string `json:"api"`
	// KeyVars are the variables that usually hold the key. A local server has none, and needs no key.
	KeyVars []string `json:"key_vars"`
	// Models are a few to start with, the default first. Any other id works too.
	Models []string `json:"models"`

	// The rest are defaults for all of the provider's models.
	ContextWindow int    `json:"context_window"`
	Reasoning     bool   `json:"-"`
	Vision        bool   `json:"-"`
	Compat        Compat `json:"-"`
}

// Presets returns the built-in providers. Where two share a key variable, the first is the default.
func Presets() []Preset {
	type names = []string
	const reasons, sees, blind = true, true, false
	var (
		claude  = names{"claude-sonnet-5-5", "claude-opus-5-5"}
		gemini  = names{"gemini-3.8-flash", "gemini-3.1-pro-preview"}
		kimi    = names{"kimi-k3"}
		minimax = names{"MiniMax-M3", "MiniMax-M2.7"}
		glm     = names{"glm-5.3"}
		qwen    = names{"qwen3.7-max", "qwen-plus"}

		plain      = Compat{}
		maxTokens  = Compat{MaxTokensField: "max_tokens"}
		completion = Compat{MaxTokensField: "max_completion_tokens"}
		echoing    = Compat{MaxTokensField: "max_tokens", RequiresReasoningContent: true}
		deepseek   = Compat{MaxTokensField: "max_tokens", ThinkingFormat: "deepseek", RequiresReasoningContent: true}
		zai        = Compat{MaxTokensField: "max_tokens", ThinkingFormat: "zai"}
		dashscope  = Compat{MaxTokensField: "max_tokens", ThinkingFormat: "qwen"}
		router     = Compat{MaxTokensField: "max_tokens", ThinkingFormat: "openrouter"}
	)
	return []Preset{
		{"deepseek", "DeepSeek", "https://api.deepseek.com", APICompletions, names{"DEEPSEEK_API_KEY"}, names{"deepseek-v4-pro", "deepseek-flash"}, 128_000, reasons, blind, deepseek},
		{"anthropic", "Anthropic", "https://api.anthropic.com", APIAnthropic, names{"ANTHROPIC_API_KEY"}, claude, 200_000, reasons, sees, plain},
		{"openai", "OpenAI", "https://api.openai.com/v1", APIResponses, names{"OPENAI_API_KEY"}, names{"gpt-5.5", "gpt-5.4-mini"}, 200_000, reasons, sees, completion},
		{"gemini", "Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", APICompletions, names{"GEMINI_API_KEY"}, gemini, 1_000_000, reasons, sees, maxTokens},
		{"google", "Gemini (Google API)", "https://generativelanguage.googleapis.com/v1beta", APIGoogle, names{"GEMINI_API_KEY"}, gemini, 1_000_000, reasons, sees, maxTokens},
		{"moonshotai", "Kimi", "https://api.moonshot.ai/v1", APICompletions, names{"MOONSHOT_API_KEY"}, kimi, 256_000, reasons, sees, echoing},
		{"moonshotai-cn", "Kimi (China)", "https://api.moonshot.cn/v1", APICompletions, names{"MOONSHOT_API_KEY"}, kimi, 256_000, reasons, sees, echoing},
		{"kimi-coding", "Kimi coding plan", "https://api.kimi.com/coding", APIAnthropic, names{"KIMI_API_KEY"}, names{"kimi-for-coding"}, 256_000, reasons, sees, plain},
		{"minimax", "MiniMax", "https://api.minimax.io/v1", APICompletions, names{"MINIMAX_API_KEY"}, minimax, 200_000, reasons, blind, completion},
		{"minimax-cn", "MiniMax (China)", "https://api.minimaxi.com/anthropic", APIAnthropic, names{"MINIMAX_CN_API_KEY", "MINIMAX_API_KEY"}, minimax, 200_000, reasons, blind, completion},
		{"zai", "Z.AI GLM", "https://api.z.ai/api/paas/v4", APICompletions, names{"ZAI_API_KEY"}, glm, 200_000, reasons, blind, zai},
		{"zai-cn", "GLM (China)", "https://open.bigmodel.cn/api/paas/v4", APICompletions, names{"ZHIPUAI_API_KEY", "ZAI_API_KEY"}, glm, 200_000, reasons, blind, zai},
		{"zai-coding", "Z.AI GLM coding plan", "https://api.z.ai/api/coding/paas/v4", APICompletions, names{"ZAI_API_KEY"}, glm, 200_000, reasons, blind, zai},
		{"zai-coding-cn", "GLM coding plan (China)", "https://open.bigmodel.cn/api/coding/paas/v4", APICompletions, names{"ZAI_CODING_CN_API_KEY"}, glm, 200_000, reasons, blind, zai},
		{"qwen", "Qwen (China)", "https://dashscope.aliyuncs.com/compatible-mode/v1", APICompletions, names{"DASHSCOPE_API_KEY"}, qwen, 128_000, reasons, blind, dashscope},
		{"qwen-intl", "Qwen (Singapore)", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", APICompletions, names{"DASHSCOPE_API_KEY"}, qwen, 128_000, reasons, blind, dashscope},
		{"qwen-us", "Qwen (US)", "https://dashscope-us.aliyuncs.com/compatible-mode/v1", APICompletions, names{"DASHSCOPE_API_KEY"}, qwen, 128_000, reasons, blind, dashscope},
		{"qwen-token-plan-cn", "Qwen token plan (China)", "https://token-plan.cn-beijing.maas.aliyuncs.com/compatible-mode/v1", APICompletions, names{"QWEN_TOKEN_PLAN_CN_API_KEY"}, qwen[:1], 128_000, reasons, blind, dashscope},
		{"openrouter", "OpenRouter", "https://openrouter.ai/api/v1", APICompletions, names{"OPENROUTER_API_KEY"}, names{"moonshotai/kimi-k3"}, 128_000, reasons, blind, router},
		{"ollama", "Ollama", "http://localhost:11434", APIOllama, names{}, names{}, 64_000, false, blind, plain},
		{"lmstudio", "LM Studio", "http://localhost:1234/v1", APICompletions, names{}, names{}, 32_000, false, blind, plain},
	}
}
