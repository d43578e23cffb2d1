import type { Params, Result } from "@/lib/rpc";

export type Preset = Result<"providers.presets">["presets"][number];
export type Provider = Result<"providers.list">["providers"][number];

/** A provider as it stands in the form's fields. */
export interface Form {
  /** The preset that was picked; undefined for any other address. */
  preset?: Preset;
  id: string;
  baseURL: string;
  api: string;
  key: string;
  models: string;
  contextWindow: string;
}

export function formOf(source?: Preset | Provider, preset?: Preset): Form {
  return {
    preset,
    id: source?.id ?? "",
    baseURL: source?.base_url ?? "",
    api: source?.api ?? "openai-completions",
    key: "",
    models: source?.models?.join(", ") ?? "",
    contextWindow: "",
  };
}

export function modelsOf(form: Form): string[] {
  return form.models.split(/[\s,，、]+/).filter(Boolean);
}

/** Leaves out the address and API where they are unchanged, so that a preset's or a variable's is not copied into the file. */
export function editOf(form: Form, stored?: Provider): Params<"providers.save"> {
  const before = stored ?? form.preset;
  return {
    id: form.id.trim(),
    base_url: form.baseURL === before?.base_url ? undefined : form.baseURL,
    api: form.api === before?.api ? undefined : form.api,
    key: form.key,
    models: modelsOf(form),
    context_window: Number(form.contextWindow),
  };
}
