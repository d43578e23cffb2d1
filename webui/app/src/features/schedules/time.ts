import { locale } from "@/lib/i18n";

/** Writes a time as the clocks in a task's zone show it. */
export function inZone(time: string, zone: string): string {
  const date = new Date(time);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const parts = { year, month: "short", day: "numeric", weekday: "short", hour: "2-digit", minute: "2-digit" } as const;
  try {
    return date.toLocaleString(locale(), { ...parts, timeZone: zone });
  } catch {
    // The server's system may have no name for its zone, or one that this browser lacks.
    return date.toLocaleString(locale(), { ...parts, timeZoneName: "short" });
  }
}
