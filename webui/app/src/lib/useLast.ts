import { useState } from "react";

/** Returns the latest value that was there, so that nothing blinks while the next one loads. */
export function useLast<T>(value: T | undefined): T | undefined {
  const [last, setLast] = useState(value);
  if (value !== undefined && value !== last) setLast(value);
  return value ?? last;
}
