import { Query } from "./query";
import { useStore } from "./store";

/** What the server says of itself. Reload it after changing its settings. */
export const server = new Query("server.info", {});

export function useServer() {
  return useStore(server).data;
}
