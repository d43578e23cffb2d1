import { useEffect, useEffectEvent, useState } from "react";
import { readBase64 } from "@/lib/files";
import { complain } from "@/ui/Toast";
import { useStrings } from "./strings";
import type { Attachment } from "./types";

const maxFiles = 50;
const maxMegabytes = 32;

/** The files that will go with the next message. A file dropped anywhere on the page joins them. */
export function useAttachments() {
  const t = useStrings();
  const [attachments, setAttachments] = useState<Attachment[]>([]);
  const [reading, setReading] = useState(0);

  const add = (list: FileList | null) => {
    const files = [...(list ?? [])];
    const sizes = [...attachments.map(({ data }) => data.length * 0.75), ...files.map(({ size }) => size)];
    if (sizes.length > maxFiles || sizes.reduce((sum, size) => sum + size, 0) > maxMegabytes * 2 ** 20) {
      return complain(new Error(t.tooLarge(maxFiles, maxMegabytes)));
    }
    setReading((n) => n + 1);
    Promise.all(files.map(async (file) => ({ name: file.name, data: await readBase64(file) })))
      .then((added) => setAttachments((earlier) => [...earlier, ...added]), complain)
      .finally(() => setReading((n) => n - 1));
  };

  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (event.type === "drop") add(event.dataTransfer.files);
  });
  useEffect(() => {
    const mounted = new AbortController();
    for (const type of ["dragover", "drop"] as const)
      addEventListener(type, (e) => onDrag(e), { signal: mounted.signal });
    return () => mounted.abort();
  }, []);

  return { attachments, setAttachments, add, reading: reading > 0 };
}
