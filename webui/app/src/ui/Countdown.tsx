import { useEffect, useState } from "react";
import { useCommon } from "./strings";

export function Countdown({ to }: { to: string }) {
  const t = useCommon();
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return <time dateTime={to}>{t.inSeconds(Math.ceil((Date.parse(to) - now) / 1000))}</time>;
}
