import type { ReminderInfo } from "@/api.gen";
import { defineStrings } from "@/lib/i18n";

export const useStrings = defineStrings(
  {
    title: "Reminders",
    empty: "No reminders. Add one here, or with /notice in any chat.",
    phrase: "When, and what",
    example: "tomorrow at 9am call Alex",
    add: "Add",
    remove: "Delete this reminder?",
    when: (r: ReminderInfo) => `${r.when} (${r.timezone})`,
  },
  {
    title: "提醒",
    empty: "还没有提醒。可以在这里添加，也可以在任意对话中输入 /notice。",
    phrase: "时间和内容",
    example: "明早8点 开会",
    add: "添加",
    remove: "删除这条提醒？",
    when: (r) => `${r.when_zh}（${r.timezone}）`,
  },
);
