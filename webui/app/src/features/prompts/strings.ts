import { defineStrings } from "@/lib/i18n";

export const useStrings = defineStrings(
  {
    title: "Prompts",
    help: "A prompt is a saved instruction. Send its command in a chat to use it there, and /prompt clear to stop.",
    none: "No prompts yet.",
    add: "New prompt",
    name: "Title",
    content: "Instruction",
    deletePrompt: (title: string) => `Delete ${title}?`,
    deleteWarning: "Its file moves to prompts/.trash in Kalo's home.",
  },
  {
    title: "提示词",
    help: "提示词是保存下来的指令。在对话中发送它的命令即可使用，发送 /prompt clear 则停用。",
    none: "还没有提示词。",
    add: "新建提示词",
    name: "标题",
    content: "指令内容",
    deletePrompt: (title) => `删除 ${title}？`,
    deleteWarning: "它的文件会被移到 Kalo 主目录的 prompts/.trash。",
  },
);
