import { useEffect, useMemo } from "react";
import type { Events, Methods } from "@/api.gen";
import { coalesce } from "./coalesce";
import { onEvent, onSync } from "./events";
import { call, type Params, type Result, Unreachable } from "./rpc";
import { Store, useStore } from "./store";

/** The latest result of a method. A failed reload keeps the last result on show. */
export class Query<M extends keyof Methods> extends Store<{ data?: Result<M>; error?: unknown }> {
  readonly reload: () => void;

  constructor(method: M, params: Params<M>) {
    super({});
    this.reload = coalesce(async () => {
      try {
        this.set({ data: await call(method, params) });
      } catch (error) {
        // The frame already says when the server is away.
        if (!(error instanceof Unreachable)) this.set({ ...this.get(), error });
      }
    });
  }
}

/** Calls `reload` at each event of these types. */
export function useReloadOn(reload: () => void, ...types: (keyof Events)[]): void {
  const key = types.join();
  useEffect(() => onEvent(({ type }) => key.split(",").includes(type) && reload()), [key, reload]);
}

/** Calls `reload` when the window regains the focus: coming back from an editor is when a file has most likely changed. */
export function useReloadOnFocus(reload: () => void): void {
  useEffect(() => {
    addEventListener("focus", reload);
    return () => removeEventListener("focus", reload);
  }, [reload]);
}

/** Calls a method when the component appears, after each reconnect and, if asked, every so many milliseconds. */
export function useQuery<M extends keyof Methods>(method: M, params: Params<M>, every?: number) {
  const key = JSON.stringify(params);
  const query = useMemo(() => new Query(method, JSON.parse(key) as Params<M>), [method, key]);
  useEffect(() => onSync(query.reload), [query]);
  useEffect(() => {
    if (!every) return;
    const timer = setInterval(() => document.hidden || query.reload(), every);
    return () => clearInterval(timer);
  }, [query, every]);
  return { ...useStore(query), reload: query.reload };
}

/** A query that reloads when its family changes: `notes.list` at `notes.changed`, and on coming back from an editor. */
export function useLive<M extends keyof Methods>(method: M, params: Params<M>, every?: number) {
  const query = useQuery(method, params, every);
  useReloadOn(query.reload, `${method.split(".")[0]}.changed` as keyof Events);
  useReloadOnFocus(query.reload);
  return query;
}
