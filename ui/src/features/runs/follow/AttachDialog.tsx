// Follows a task that something else started, by its id.

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { execute, type ServerView } from "../../../backend";
import { Disclosure } from "../../../shared/components/Disclosure";
import { ErrorNote } from "../../../shared/components/ErrorNote";
import { FormDialog } from "../../../shared/components/FormDialog";
import { TextField } from "../../../shared/components/fields";
import { OptionFields } from "../../../shared/options/OptionFields";
import { startOptions, toOptions } from "../../../shared/options/options";
import { showStartedRun } from "../../../state/navigation";

export function AttachDialog({ server }: { server: ServerView }) {
  const [task, setTask] = useState("");
  const [options, setOptions] = useState(() => startOptions());
  const listed = useQuery({
    queryKey: ["tasks", server.id],
    queryFn: () => execute({ type: "listTasks", server: server.id }),
  });

  async function attach() {
    const command = { server: server.id, task: task.trim(), options: await toOptions(options) };
    showStartedRun(await execute({ type: "attach", ...command }));
  }

  return (
    <FormDialog
      title={`Attach a task on ${server.settings.name}`}
      submit="Attach"
      onSubmit={attach}
    >
      <TextField
        label="Task id"
        hint="Taskwatch follows the task from here on, and brings you its questions."
        mono
        focused
        value={task}
        onChange={setTask}
      />
      <ErrorNote error={listed.error} />
      {listed.data && (
        <div className="stack">
          <span className="caption">
            {listed.data.length > 0 ? "Tasks that the server lists" : "The server lists no tasks"}
          </span>
          <ul className="offer-list">
            {listed.data.map(({ id, status, statusMessage }) => (
              <li key={id}>
                <button type="button" className="offer" onClick={() => setTask(id)}>
                  <code className="cut">{id}</code>
                  <span className="hint cut">
                    {[status, statusMessage].filter(Boolean).join(" · ")}
                  </span>
                </button>
              </li>
            ))}
          </ul>
        </div>
      )}
      <Disclosure title="Advanced">
        <OptionFields server={server} draft={options} onChange={setOptions} />
      </Disclosure>
    </FormDialog>
  );
}
