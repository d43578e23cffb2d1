import type { TraceChange } from "@/api.gen";
import { onEvent, onSync } from "@/lib/events";
import { Query } from "@/lib/query";
import { call } from "@/lib/rpc";
import { useStore } from "@/lib/store";

/** The mark and the page share one status. */
const status = new Query("screentrace.status", {});
onSync(status.reload);
onEvent(({ type }) => type === "screentrace.changed" && status.reload());

export const useStatus = () => useStore(status);

export const configure = (change: TraceChange) => call("screentrace.configure", change).then(status.reload);

/** No minutes resume. */
export const pause = (minutes: number) => call("screentrace.pause", { minutes }).then(status.reload);
