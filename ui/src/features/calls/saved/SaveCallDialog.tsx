// Names a call and saves it, from New run or from a run.

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { execute, type NewRun, type RunDetail, type RunId } from "../../../backend";
import { ErrorNote } from "../../../shared/components/ErrorNote";
import { FormDialog } from "../../../shared/components/FormDialog";
import { TextField } from "../../../shared/components/fields";
import { clip } from "../../../shared/text/text";
import { useLibrary } from "../../../state/library";
import { closeDialog } from "../../../state/navigation";
import { acknowledge } from "../../../state/notices";
import { CallSummary } from "./CallSummary";
import { findNamed, freeName } from "./names";

export type CallToSave = Omit<NewRun, "id">;

const TITLE = "Save this call";

export function SaveCallDialog({ call, onClose }: { call: CallToSave; onClose: () => void }) {
  const { savedCalls } = useLibrary();
  const [id] = useState(() => crypto.randomUUID());
  const [name, setName] = useState(() => freeName(savedCalls, clip(call.tool, 60)));
  const replaced = findNamed(
    savedCalls.filter((it) => it.id !== id),
    name,
  );

  async function save() {
    const run = { ...call, id: replaced?.id ?? id };
    const saved = await execute({ type: "saveCall", name, run });
    acknowledge(`Saved ${saved.name} in the left pane.`);
    onClose();
  }

  return (
    <FormDialog
      title={TITLE}
      size="small"
      submit={replaced ? "Replace" : "Save"}
      onSubmit={save}
      onClose={onClose}
    >
      <TextField
        label="Name"
        hint={
          replaced
            ? "A saved call has this name, and will be replaced."
            : "One click in the left pane starts it, with no further question."
        }
        focused
        value={name}
        onChange={setName}
      />
      <CallSummary server={call.server} tool={call.tool} args={call.arguments} />
    </FormDialog>
  );
}

export function SaveRunDialog({ run }: { run: RunId }) {
  const {
    data: call,
    error,
    refetch,
  } = useQuery({
    queryKey: ["callOf", run],
    queryFn: async () => callOf(await execute({ type: "getRun", run })),
  });
  if (call) return <SaveCallDialog call={call} onClose={closeDialog} />;
  if (!error) return null;
  return (
    <FormDialog title={TITLE} size="small" submit="Try again" onSubmit={refetch}>
      <ErrorNote error={error} />
    </FormDialog>
  );
}

function callOf({ summary, call, options }: RunDetail): CallToSave {
  if (!call) throw new Error("Something else started this task, so its call is not known.");
  const { tool, arguments: args, task, taskTtl } = call;
  const from = { server: summary.serverId, again: summary.id };
  return { ...from, tool, arguments: args, options, task, taskTtl };
}
