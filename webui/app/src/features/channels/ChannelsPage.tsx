import { useLive } from "@/lib/query";
import { Loading } from "@/ui/Loading";
import { Page } from "@/ui/Page";
import { Channel } from "./Channel";
import "./channels.css";
import { useStrings } from "./strings";

export default function ChannelsPage() {
  const t = useStrings();
  const { data, error } = useLive("channels.list", {});
  return (
    <Page title={t.title}>
      <p className="muted">{t.intro}</p>
      <Loading data={data} error={error} />
      {data?.channels.map((channel) => (
        <Channel key={channel.name} channel={channel} topics={data.topics} />
      ))}
    </Page>
  );
}
