import { Query } from "@/lib/query";
import { useStore } from "@/lib/store";

export const sessions = new Query("session.list", {});

export function useSessions() {
  return useStore(sessions).data?.sessions ?? [];
}
