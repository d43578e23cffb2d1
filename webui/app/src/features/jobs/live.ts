import { useEffect } from "react";
import { onEvent } from "@/lib/events";

/** Reloads when a job changes: one job, output and all, or the status of any. */
export function useJobEvents(reload: () => void, id?: string) {
  useEffect(
    () =>
      onEvent(({ type, actor }) => {
        if (id ? actor === `job/${id}` : type === "job.changed") reload();
      }),
    [reload, id],
  );
}
