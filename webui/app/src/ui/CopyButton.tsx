import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { IconButton } from "./IconButton";
import { useCommon } from "./strings";
import { complain } from "./Toast";

export function CopyButton({ text }: { text: () => string }) {
  const t = useCommon();
  const [copied, setCopied] = useState(false);
  // Browsers give the clipboard only to HTTPS and loopback pages.
  if (!navigator.clipboard) return null;
  return (
    <IconButton
      icon={copied ? Check : Copy}
      label={copied ? t.copied : t.copy}
      onClick={() => navigator.clipboard.writeText(text()).then(() => setCopied(true), complain)}
      onPointerLeave={() => setCopied(false)}
      onBlur={() => setCopied(false)}
    />
  );
}
