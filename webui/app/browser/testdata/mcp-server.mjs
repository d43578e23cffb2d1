// An MCP server on stdio with one tool. It fails to start unless GREETING is set.
import { createInterface } from "node:readline";

const greeting = process.env.GREETING;
if (!greeting) {
  console.error("GREETING is not set");
  process.exit(1);
}

const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "greeter", version: "1" },
  }),
  "tools/list": () => ({
    tools: [{ name: "greet", description: `Says ${greeting}`, inputSchema: { type: "object" } }],
  }),
  ping: () => ({}),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const answer =
    method in results ? { result: results[method](params) } : { error: { code: -32601, message: "no such method" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
