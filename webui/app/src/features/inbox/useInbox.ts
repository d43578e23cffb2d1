import { useEffect } from "react";
import { onEvent } from "@/lib/events";
import { useQuery } from "@/lib/query";

/** The newest notifications, kept up to date. */
export function useInbox(limit: number) {
  const query = useQuery("inbox.list", { limit });
  const { reload } = query;
  useEffect(() => onEvent(({ type }) => type.startsWith("inbox.") && reload()), [reload]);
  return query;
}
