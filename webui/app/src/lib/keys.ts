import type { KeyboardEvent } from "react";

/**
 * Reports whether a key belongs to an input method. Safari ends the composition
 * before the Enter that ended it arrives, and marks that key only with code 229.
 */
export function composing(event: KeyboardEvent): boolean {
  return event.nativeEvent.isComposing || event.keyCode === 229;
}

/** Reports whether a key is the Enter that sends. */
export function sends(event: KeyboardEvent): boolean {
  return event.key === "Enter" && !event.shiftKey && !composing(event);
}
