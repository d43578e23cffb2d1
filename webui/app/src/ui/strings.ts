import { defineStrings } from "@/lib/i18n";

export const useCommon = defineStrings(
  {
    cancel: "Cancel",
    save: "Save",
    delete: "Delete",
    edit: "Edit",
    retry: "Retry",
    dismiss: "Dismiss",
    copy: "Copy",
    copied: "Copied",
    loading: "Loading",
    image: "Image",
    unreachable: "Kalo cannot be reached. Check that it is running, then try again.",
    showMore: (n: number) => `Show more (${n} left)`,
    inSeconds: (n: number) => (n > 0 ? `in ${n} s` : "now"),
  },
  {
    cancel: "取消",
    save: "保存",
    delete: "删除",
    edit: "编辑",
    retry: "重试",
    dismiss: "关闭",
    copy: "复制",
    copied: "已复制",
    loading: "加载中",
    image: "图片",
    unreachable: "无法连接 Kalo。请确认它正在运行，然后重试。",
    showMore: (n) => `显示更多（还有 ${n} 项）`,
    inSeconds: (n) => (n > 0 ? `${n} 秒后` : "即将"),
  },
);
