import type { Params, Result } from "@/lib/rpc";

// Named through the methods, because a generated name changes when another Go package takes the same one.
export type View = Result<"session.get">;
export type Summary = Result<"session.list">["sessions"][number];
export type Line = View["messages"][number];
export type Call = NonNullable<Line["calls"]>[number];
export type Note = NonNullable<Line["notes"]>[number];
export type Report = NonNullable<Note["report"]>;
export type Draft = NonNullable<View["draft"]>;
export type Approval = NonNullable<View["approval"]>;
export type Send = Params<"session.send">;
export type Attachment = NonNullable<Send["attachments"]>[number];
