import type { Methods } from "@/api.gen";

export type Params<M extends keyof Methods> = Methods[M]["params"];
export type Result<M extends keyof Methods> = Methods[M]["result"];

/** The server's refusal. Any other error from `call` means that the outcome is unknown. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly code = "",
  ) {
    super(message);
  }
}

/** The server did not answer, or does not know this browser. */
export class Unreachable extends Error {
  constructor(readonly signedOut = false) {
    super("Kalo cannot be reached.");
  }
}

export interface Reply<T> {
  result: T;
  error?: { message: string; data?: { code?: string } };
}

/** Calls a method over HTTP, so that a slow call or a large attachment never holds up events. */
export async function call<M extends keyof Methods>(method: M, params: Params<M>): Promise<Result<M>> {
  let response: Response;
  let body: string;
  try {
    response = await fetch("rpc", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
    body = await response.text();
  } catch {
    throw new Unreachable();
  }
  if (response.status === 401 || response.status >= 500) throw new Unreachable(response.status === 401);
  if (!response.headers.get("Content-Type")?.includes("json")) throw new Refusal(body.trim() || response.statusText);
  const reply = JSON.parse(body) as Reply<Result<M>>;
  if (reply.error) throw new Refusal(reply.error.message, reply.error.data?.code);
  return reply.result;
}
