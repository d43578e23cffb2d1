import { link } from "@/lib/events";
import { server } from "@/lib/server";
import { useStore } from "@/lib/store";
import { Failure, Notice } from "@/ui/Notice";
import { useStrings } from "./strings";

/** What is wrong whichever page is open: the connection, and files that cannot be read. */
export function Banners() {
  const t = useStrings();
  const state = useStore(link);
  const { data, error } = useStore(server);
  const checkAgain = (
    <button className="button small" onClick={server.reload}>
      {t.checkAgain}
    </button>
  );
  return (
    <div className="banners">
      {state === "lost" && <Notice tone="warning">{t.lost}</Notice>}
      {state === "signedOut" && <Notice tone="danger">{t.signedOut}</Notice>}
      <Failure error={error} action={checkAgain} />
      {data?.problems?.map((problem) => (
        <Notice key={problem} tone="danger" action={checkAgain}>
          {problem}
        </Notice>
      ))}
    </div>
  );
}
