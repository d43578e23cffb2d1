import { useCommon } from "./strings";

export function Spinner({ label }: { label?: string }) {
  const t = useCommon();
  return <span className="spinner" role="img" aria-label={label ?? t.loading} />;
}
