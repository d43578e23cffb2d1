import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export interface ModelRequest {
  model: string;
  tools?: { function: { name: string } }[];
  messages: { role: string; content: unknown }[];
}

/** A request that the model has received, and that the test now answers piece by piece. */
export class Exchange {
  constructor(
    readonly request: ModelRequest,
    private readonly response: ServerResponse,
  ) {
    response.setHeader("Content-Type", "text/event-stream");
  }

  /** The names of the tools on offer. */
  get tools(): string[] {
    return this.request.tools?.map((tool) => tool.function.name) ?? [];
  }

  /** Answers as a provider does that is over its rate limit. */
  refuse(message: string, seconds: number): void {
    this.response.writeHead(429, { "Content-Type": "application/json", "Retry-After": seconds });
    this.response.end(JSON.stringify({ error: { message } }));
  }

  say(content: string): this {
    return this.chunk({ choices: [{ index: 0, delta: { content } }] });
  }

  think(reasoning_content: string): this {
    return this.chunk({ choices: [{ index: 0, delta: { reasoning_content } }] });
  }

  /** Ends the reply with a tool call. */
  use(name: string, args: object): void {
    const call = { index: 0, id: "call_1", type: "function", function: { name, arguments: JSON.stringify(args) } };
    this.chunk({ choices: [{ index: 0, delta: { tool_calls: [call] } }] }).end("tool_calls");
  }

  end(finish_reason = "stop"): void {
    const usage = { prompt_tokens: 1200, completion_tokens: 40, prompt_tokens_details: { cached_tokens: 900 } };
    this.chunk({ choices: [{ index: 0, delta: {}, finish_reason }], usage });
    this.response.end("data: [DONE]\n\n");
  }

  /** Drops the connection in the middle of the reply. */
  cutOff(): void {
    this.response.destroy();
  }

  private chunk(body: object): this {
    this.response.write(`data: ${JSON.stringify(body)}\n\n`);
    return this;
  }
}

export const modelKey = "test-key-0123456789";

/** Starts an OpenAI-compatible server on loopback, which says only what a test makes it say. */
export async function startModel() {
  const waiting: Exchange[] = [];
  const server = createServer(async (request, response) => {
    const reply = (status: number, body: object) => {
      response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
    };
    if (request.headers.authorization !== `Bearer ${modelKey}`) return reply(401, { error: { message: "wrong key" } });
    if (request.method === "GET") return reply(200, { data: [{ id: "small" }, { id: "large" }] });
    waiting.push(new Exchange((await json(request)) as ModelRequest, response));
    server.emit("asked");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    /** Waits until the model is asked. */
    async asked(): Promise<Exchange> {
      if (waiting.length === 0) await once(server, "asked", { signal: AbortSignal.timeout(30_000) });
      return waiting.shift()!;
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
