import { AlarmClock, Repeat, Trash2 } from "lucide-react";
import { useDeferredValue, useState } from "react";
import type { ReminderInfo } from "@/api.gen";
import { useQuery, useReloadOn } from "@/lib/query";
import { call } from "@/lib/rpc";
import { askFirst } from "@/ui/Confirm";
import { Form } from "@/ui/Form";
import { IconButton } from "@/ui/IconButton";
import { Loading } from "@/ui/Loading";
import { Failure, Problems } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Paged } from "@/ui/Paged";
import { useCommon } from "@/ui/strings";
import { useAction } from "@/ui/useAction";
import { useStrings } from "./strings";

export default function RemindersPage() {
  const t = useStrings();
  const common = useCommon();
  const { data, error, reload } = useQuery("reminder.list", {});
  useReloadOn(reload, "reminder.changed");
  const remove = ({ id, text }: ReminderInfo) =>
    askFirst({ title: t.remove, text, run: () => call("reminder.remove", { id: id! }).then(reload) });
  return (
    <Page title={t.title}>
      <NewReminder />
      <Loading data={data} error={error} />
      <Problems problems={data?.problems} />
      {data?.reminders.length === 0 && <p className="empty">{t.empty}</p>}
      {data && data.reminders.length > 0 && (
        <section className="card" aria-label={t.title}>
          <Paged items={data.reminders} size={100}>
            {(reminder) => (
              <div key={reminder.id} className="card-row">
                {reminder.repeat === "none" ? <AlarmClock /> : <Repeat />}
                <div className="grow">
                  <p className="verbatim">{reminder.text}</p>
                  <p className="muted small">{t.when(reminder)}</p>
                </div>
                <IconButton
                  icon={Trash2}
                  label={`${common.delete} ${reminder.text}`}
                  onClick={() => remove(reminder)}
                />
              </div>
            )}
          </Paged>
        </section>
      )}
    </Page>
  );
}

function NewReminder() {
  const t = useStrings();
  const [text, setText] = useState("");
  const { busy, error, run } = useAction();
  const { data: understood } = useQuery("reminder.parse", { text: useDeferredValue(text) });
  const submit = () => run(() => call("reminder.add", { text }).then(() => setText("")));
  return (
    <Form className="stack" onSubmit={submit}>
      <div className="row">
        <input
          className="input"
          aria-label={t.phrase}
          placeholder={t.example}
          value={text}
          onChange={(e) => setText(e.target.value)}
        />
        <button className="button primary" disabled={busy || !text.trim()}>
          {t.add}
        </button>
      </div>
      <output className="muted small">{understood ? t.when(understood) : "\u00a0"}</output>
      <Failure error={error} />
    </Form>
  );
}
