import { defineStrings } from "@/lib/i18n";

export const useStrings = defineStrings(
  {
    title: "Tools",
    help: "A tool that is switched off is neither offered to the model nor callable, in any chat.",
    filter: "Filter tools",
    noMatch: "No tool matches.",
    builtIn: "Built in",
    made: "Made by the model or by you",
    server: (name: string) => `MCP server ${name}`,
    code: "Code",
    quarantine: "In quarantine",
    quarantineHelp: "The model cannot use these. Read the code before you approve one.",
    reasons: {} as Record<string, string>,
    network: "Uses the network",
    approve: "Approve",
  },
  {
    title: "工具",
    help: "关闭的工具在所有对话中都不会提供给模型，也无法调用。",
    filter: "筛选工具",
    noMatch: "没有匹配的工具。",
    builtIn: "内置",
    made: "模型或你创建的",
    server: (name) => `MCP 服务器 ${name}`,
    code: "代码",
    quarantine: "已隔离",
    quarantineHelp: "模型无法使用这些工具。批准之前请先阅读代码。",
    reasons: { "never approved": "从未批准过", "changed since it was approved": "批准之后被改动过" },
    network: "会联网",
    approve: "批准",
  },
);
