import { defineStrings } from "@/lib/i18n";

export const useCompletionStrings = defineStrings(
  {
    title: "Commands",
    prefixes: {
      "@ai": "Answer this message with no tools",
      "@kb": "Answer this message from your notes",
      "@agent": "Use the tools for this message",
    },
    /** A command that is not here shows the server's own help. */
    commands: {} as Record<string, string>,
  },
  {
    title: "命令",
    prefixes: {
      "@ai": "这条消息直接回答，不用工具",
      "@kb": "这条消息根据你的笔记回答",
      "@agent": "这条消息可以使用工具",
    },
    commands: {
      compact: "把较早的消息压缩成摘要，只影响模型看到的内容",
      context: "查看上下文各层的大小；fold 把已完成任务的调用换成摘要",
      delete: "把一个对话移到回收文件夹",
      find: "按名称查找你的文件",
      goal: "持续工作，直到独立的评审认定目标达成",
      help: "列出所有命令",
      history: "列出最近的对话",
      mode: "查看或设置权限；ask 关闭工具，agent 开启工具",
      model: "列出或切换模型",
      new: "沿用当前的工作区、权限和模型，开始新对话",
      prompt: "列出保存的提示词，或在本对话中使用一条",
      resume: "回到另一个对话",
      send: "获取上一次 /find 找到的文件",
      skill: "列出技能，或在本对话中加载一个",
      status: "查看本对话和所有正在运行的任务",
      stop: "停止这一轮，或停止其他对话、后台任务和搜索",
      tokens: "查看 token 用量和费用",
      translate: "译成中文，或把中文译成英文",
      undo: "还原上一轮改动的文件",
      view: "查看另一个对话的结尾",
      workspace: "查看或更换工作区文件夹",
    },
  },
);
