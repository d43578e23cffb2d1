import { defineStrings } from "@/lib/i18n";

export const useStrings = defineStrings(
  {
    menu: "Menu",
    closeMenu: "Close menu",
    settings: "Settings",
    themes: { system: "Theme: system", light: "Theme: light", dark: "Theme: dark" },
    otherLanguage: "中文",
    lost: "Reconnecting… Messages that you send are kept until Kalo is back.",
    signedOut: "This browser is not signed in. Open the link that kalo serve printed.",
    noPage: "There is no such page.",
    pageFailed: "This page could not be shown. Reloading usually mends it.",
    reload: "Reload",
    checkAgain: "Check again",
  },
  {
    menu: "菜单",
    closeMenu: "关闭菜单",
    settings: "设置",
    themes: { system: "主题：跟随系统", light: "主题：浅色", dark: "主题：深色" },
    otherLanguage: "English",
    lost: "正在重新连接… 你发送的消息会保留，恢复后自动发出。",
    signedOut: "此浏览器尚未登录。请打开 kalo serve 输出的链接。",
    noPage: "没有这个页面。",
    pageFailed: "页面无法显示，刷新通常可以解决。",
    reload: "刷新",
    checkAgain: "重新检查",
  },
);
