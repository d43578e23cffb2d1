// Provisional: to be replaced by the output of `kalo rpc --types`.
type Empty = Record<string, never>;
interface Summary { id: string; title: string; workspace: string; updated: string; status: string }
interface Todo { text: string; status: string }
interface Spent { calls: number; input: number; output: number; cached: number; cost: number }
interface Report { outcome: string; error?: string; spent: Spent; judge?: Spent; changes?: { path: string; kind: string; added: number; removed: number }[] }
interface Line { id: string; role: string; text: string; time: string; attachments?: string[]; reasoning?: string; calls?: { id: string; tool: string; arguments: unknown }[]; call_id?: string; tool?: string; failed?: boolean; details?: { diff?: string; todos?: Todo[]; session?: string }; notes?: { kind: string; text?: string; report?: Report | null }[] }
interface Draft { id: string; n: number; text?: string; reasoning?: string }
interface View extends Summary { seq: number; messages: Line[]; earlier: number; queued: string[]; draft: Draft | null; approval: { id: string; tool: string; arguments: unknown; risk: { class: string; network?: boolean; deletes?: boolean; extends?: boolean }; grantable: boolean; question?: string; options?: string[] } | null; retry: { attempt: number; at: string; reason: string } | null; error: string | null; mode: string; model: string; goal: string; todos: Todo[]; subagents: string[]; context: number; window: number }
interface Edit { id: string; name?: string; base_url?: string; api?: string; key?: string; models?: string[]; context_window?: number }
interface Base { id: string; name: string; base_url: string; api: string; models: string[] }
type M<P, R = Empty> = { params: P; result: R };
export interface Methods {
  "session.list": M<Empty, { sessions: Summary[] }>;
  "session.get": M<{ session: string; limit?: number }, View>;
  "session.send": M<{ session: string; text: string; id?: string; workspace?: string; mode?: string; model?: string; steer?: boolean; replace?: string; attachments?: { name: string; data: string }[] }, { session: string; id: string }>;
  "session.approve": M<{ session: string; approval: string; allow: boolean; reason?: string; remember?: boolean }>;
  "session.stop": M<{ session: string }>;
  "session.delete": M<{ session: string }>;
  "session.configure": M<{ session: string; mode?: string; model?: string }>;
  "session.rename": M<{ session: string; title: string }>;
  "session.fork": M<{ session: string; at: string }, { session: string }>;
  "commands.list": M<Empty, { commands: { name: string; usage: string; help: string }[] }>;
  "actors.list": M<{ prefix?: string }, { actors: { path: string; kind: string; status: string; restarts: number; mailbox: number; owner?: string; failure?: string; retry_at?: string }[] }>;
  "actors.crash": M<{ path: string }>;
  "actors.retry": M<{ id: string }>;
  "actors.drop": M<{ id: string }>;
  "actors.dead_letters": M<Empty, { letters: { id: string; actor: string; message: string; reason: string; time: string }[] }>;
  "server.info": M<Empty, { workspace: string; mode: string; model: string; models: { ref: string; name: string }[]; problems: string[]; sandbox: { files: boolean; network: boolean; detail: string } }>;
  "providers.presets": M<Empty, { presets: (Base & { key_vars: string[] })[] }>;
  "providers.list": M<Empty, { providers: (Base & { key: string; key_var?: string })[] }>;
  "providers.models": M<Edit, { models: string[] }>;
  "providers.test": M<Edit, { reply: string }>;
  "providers.save": M<Edit>;
  "providers.delete": M<{ id: string }>;
  "providers.default": M<{ model: string }>;
}
export interface Events { "session.line": Line; "session.delta": Draft; "session.changed": Summary; "session.deleted": Empty; "events.gap": Empty; "actor.dead_letter": unknown }
