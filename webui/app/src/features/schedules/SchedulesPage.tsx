import "./schedules.css";
import { useEffect, useState } from "react";
import type { ScheduledEdit, ScheduledTask } from "@/api.gen";
import { onEvent } from "@/lib/events";
import { useQuery, useReloadOn } from "@/lib/query";
import { call } from "@/lib/rpc";
import { server } from "@/lib/server";
import { AddButton } from "@/ui/AddButton";
import { askFirst } from "@/ui/Confirm";
import { Loading } from "@/ui/Loading";
import { Problems } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Paged } from "@/ui/Paged";
import { Editor } from "./Editor";
import { useStrings } from "./strings";
import { TaskCard } from "./TaskCard";

export default function SchedulesPage() {
  const t = useStrings();
  const { data, error, reload } = useQuery("schedule.list", {});
  const [editing, setEditing] = useState<ScheduledEdit>();
  useEffect(() => onEvent(({ type }) => type.startsWith("schedule.") && reload()), [reload]);
  // The frame's banner repeats the problems, and must go when they do.
  useReloadOn(server.reload, "schedule.changed");
  const tasks = data?.tasks ?? [];
  const cardless = data?.problems?.filter((problem) => !tasks.some((task) => task.problem === problem));
  const remove = ({ task: { id, name } }: ScheduledTask) =>
    askFirst({ title: t.deleteTask(name || id), text: t.deleteWarning, run: () => call("schedule.delete", { id }) });

  const addButton = (
    <AddButton
      label={t.add}
      disabled={!data}
      onClick={() => setEditing({ task: { id: "", name: "", kind: "watch", schedule: "0 9 * * *" } })}
    />
  );
  return (
    <Page title={t.title} actions={addButton}>
      <Loading data={data} error={error} />
      <Problems problems={cardless} />
      {data && tasks.length === 0 && !cardless?.length && <p className="empty">{t.none}</p>}
      <Paged items={tasks} size={50}>
        {(item) => (
          <TaskCard
            key={item.task.id}
            item={item}
            onEdit={() => setEditing({ task: item.task, revision: item.revision })}
            onDelete={() => remove(item)}
          />
        )}
      </Paged>
      {editing && data && <Editor edit={editing} defaultZone={data.timezone} onClose={() => setEditing(undefined)} />}
    </Page>
  );
}
