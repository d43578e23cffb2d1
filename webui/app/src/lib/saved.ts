// Browsers throw when storage is full or forbidden. What is saved here is a
// convenience, so the page carries on without it.

/** Returns the text that this browser keeps under a key, or "". */
export function load(key: string): string {
  try {
    return localStorage.getItem(`kalo.${key}`) ?? "";
  } catch {
    return "";
  }
}

/** Keeps text under a key; empty text frees the key. */
export function save(key: string, text: string): void {
  try {
    if (text) localStorage.setItem(`kalo.${key}`, text);
    else localStorage.removeItem(`kalo.${key}`);
  } catch {
    // See above.
  }
}
