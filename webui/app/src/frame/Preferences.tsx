import { Languages, Monitor, Moon, Sun } from "lucide-react";
import { useLayoutEffect, useState } from "react";
import { language } from "@/lib/i18n";
import { load, save } from "@/lib/saved";
import { useStore } from "@/lib/store";
import { IconButton } from "@/ui/IconButton";
import { useStrings } from "./strings";

const themes = {
  system: { icon: Monitor, next: "light" },
  light: { icon: Sun, next: "dark" },
  dark: { icon: Moon, next: "system" },
} as const;

type Theme = keyof typeof themes;

function savedTheme(): Theme {
  const saved = load("theme");
  return saved === "light" || saved === "dark" ? saved : "system";
}

/** The theme and language switches. */
export function Preferences() {
  const t = useStrings();
  const [theme, setTheme] = useState(savedTheme);
  const current = useStore(language);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    document.documentElement.lang = current === "zh" ? "zh-CN" : "en";
  }, [theme, current]);

  const switchTheme = () => {
    save("theme", themes[theme].next);
    setTheme(themes[theme].next);
  };
  const switchLanguage = () => {
    const other = current === "zh" ? "en" : "zh";
    save("language", other);
    language.set(other);
  };
  return (
    <div className="row preferences">
      <button className="button quiet" onClick={switchLanguage}>
        <Languages />
        {t.otherLanguage}
      </button>
      <IconButton icon={themes[theme].icon} label={t.themes[theme]} onClick={switchTheme} />
    </div>
  );
}
