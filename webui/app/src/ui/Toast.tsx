import { X } from "lucide-react";
import { useEffect } from "react";
import { Store, useStore } from "@/lib/store";
import { IconButton } from "./IconButton";
import { Failure } from "./Notice";
import { useCommon } from "./strings";

const latest = new Store<unknown>(null);
const dismiss = () => latest.set(null);

/** Tells the person that something they asked for failed: `call(...).catch(complain)`. */
export const complain = latest.set;

export function Toast() {
  const t = useCommon();
  const error = useStore(latest);
  useEffect(() => {
    const timer = setTimeout(dismiss, 10_000);
    return () => clearTimeout(timer);
  }, [error]);
  return (
    <div className="toast">
      <Failure error={error} action={<IconButton icon={X} label={t.dismiss} onClick={dismiss} />} />
    </div>
  );
}
