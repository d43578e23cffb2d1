import { useSyncExternalStore } from "react";

function subscribe(listener: () => void) {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

/** Splits `#/chat/ID` into the feature's name and the rest. */
export function useRoute(): { name: string; path: string } {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  const [, name = "", ...rest] = hash.split("/");
  return { name, path: rest.join("/") };
}

export function navigate(hash: string): void {
  location.hash = hash;
}
