import { useState } from "react";
import type { MCPEdit, MCPServer } from "@/api.gen";
import { call } from "@/lib/rpc";
import { Dialog } from "@/ui/Dialog";
import { Field, Select, TextBox } from "@/ui/Field";
import { useForm } from "@/ui/Form";
import { readPairs, writePairs } from "./pairs";
import { useStrings } from "./strings";

interface Props {
  onSaved: () => void;
  onClose: () => void;
}

const example = `{
  "mcpServers": {
    "files": {
      "command": "npx",
      "args": ["-y", "@modelcontextprotocol/server-filesystem", "/a/folder"]
    }
  }
}`;

export function AddServers({ onSaved, onClose }: Props) {
  const t = useStrings();
  const [json, setJSON] = useState("");
  const [name, setName] = useState("");
  return (
    <Dialog
      title={t.add}
      verb={t.addVerb}
      editor
      onSubmit={() => call("mcp.add", { json, name: name.trim() }).then(onSaved)}
      onClose={onClose}
    >
      <TextBox
        label={t.json}
        help={t.unconfined}
        rows={11}
        required
        placeholder={example}
        value={json}
        onChange={(event) => setJSON(event.target.value)}
      />
      <Field label={t.name} help={t.nameHelp} value={name} onChange={(event) => setName(event.target.value)} />
    </Dialog>
  );
}

function formOf(server: MCPServer) {
  return {
    transport: server.transport || "stdio",
    command: server.command ?? "",
    args: server.args?.join("\n") ?? "",
    cwd: server.cwd ?? "",
    env: writePairs(server.env, "="),
    url: server.url ?? "",
    headers: writePairs(server.headers, ": "),
  };
}

export function EditServer({ server, onSaved, onClose }: Props & { server: MCPServer }) {
  const t = useStrings();
  const [opened] = useState(() => formOf(server));
  const [form, bind] = useForm(opened);

  // Only what was changed is sent, so that what lines cannot show, and edits made to the file meanwhile, stay.
  const changed = <T,>(name: keyof typeof form, read: (text: string) => T) =>
    form[name] === opened[name] ? undefined : read(form[name]);
  const trim = (text: string) => text.trim();
  const save = async () => {
    const edit: MCPEdit = {
      name: server.name,
      transport: changed("transport", trim),
      command: changed("command", trim),
      args: changed("args", (text) => text.split("\n").map(trim).filter(Boolean)),
      cwd: changed("cwd", trim),
      env: changed("env", (text) => readPairs(text, "=", (line) => t.badLine(t.env, line, "="))),
      url: changed("url", trim),
      headers: changed("headers", (text) => readPairs(text, ":", (line) => t.badLine(t.headers, line, ":"))),
    };
    await call("mcp.save", edit);
    onSaved();
  };
  return (
    <Dialog title={server.name} editor onSubmit={save} onClose={onClose}>
      <Select label={t.transport} options={t.transports} {...bind("transport")} />
      {form.transport === "stdio" ? (
        <>
          <Field label={t.command} required {...bind("command")} />
          <TextBox label={t.args} help={t.argsHelp} rows={3} {...bind("args")} />
          <TextBox label={t.env} help={t.envHelp} rows={3} {...bind("env")} />
          <Field label={t.cwd} {...bind("cwd")} />
        </>
      ) : (
        <>
          <Field label={t.url} required {...bind("url")} />
          <TextBox label={t.headers} help={t.headersHelp} rows={3} {...bind("headers")} />
        </>
      )}
    </Dialog>
  );
}
