// Asks before one run, or all that the list shows, is deleted.

import { useQuery } from "@tanstack/react-query";
import { execute, type RunFilter, type RunId } from "../../../backend";
import { ErrorNote } from "../../../shared/components/ErrorNote";
import { Facts } from "../../../shared/components/Facts";
import { FormDialog } from "../../../shared/components/FormDialog";
import { runName } from "../../../shared/runs/words";
import { counted, formatCount } from "../../../shared/text/text";
import { formatPeriod } from "../../../shared/text/time";
import { useServer } from "../../../state/engine";
import { closeDialog, leaveRun } from "../../../state/navigation";
import { acknowledge } from "../../../state/notices";
import { partOf, stateWords } from "./filter";

const MOST_COUNTED = 1000;
const DIALOG_PROPS = { submit: "Delete", dismiss: "Keep", size: "small", danger: true } as const;

export function DeleteRunDialog({ run }: { run: RunId }) {
  const { data, error } = useQuery({
    queryKey: ["runToDelete", run],
    queryFn: () => execute({ type: "getRun", run }),
  });

  async function remove() {
    await execute({ type: "deleteRun", run });
    leaveRun(run);
    closeDialog();
  }

  return (
    <FormDialog {...DIALOG_PROPS} title="Delete this run?" onSubmit={remove}>
      {data && (
        <p className="clamp">
          <strong>{runName(data.summary)}</strong>{" "}
          <span className="dim">{data.summary.argumentsPreview}</span>
        </p>
      )}
      <p>Its result, timeline and logs go with it. This cannot be undone.</p>
      <ErrorNote error={error} />
    </FormDialog>
  );
}

export function DeleteRunsDialog({ filter }: { filter: RunFilter }) {
  const server = useServer(filter.server);
  const { data: count, error } = useQuery({
    queryKey: ["endedCount", filter],
    queryFn: () => countEnded(filter),
  });
  const facts = {
    Search: filter.search,
    State: stateWords(filter).join(", ") || (filter.wentWrong && "Went wrong"),
    Server: server?.settings.name ?? filter.server,
    Tool: filter.tool,
    When: filter.period && formatPeriod(filter.period, Date.now()),
    "Started by": filter.byPerson && "You",
    Agent: filter.client,
    Folder: filter.folder,
    Trace: filter.traceId,
  };

  async function remove() {
    acknowledge(`Deleted ${counted(await execute({ type: "deleteRuns", filter }), "run")}.`);
    closeDialog();
  }

  return (
    <FormDialog {...DIALOG_PROPS} title={`Delete ${describeCount(count)}?`} onSubmit={remove}>
      {Object.values(facts).some(Boolean) ? (
        <>
          <p>Every run that has ended and matches this is deleted:</p>
          <Facts facts={facts} />
        </>
      ) : (
        <p>
          <strong>The whole history is deleted.</strong> To delete less, search or filter first.
        </p>
      )}
      <p>Live runs stay. This cannot be undone.</p>
      <ErrorNote error={error} />
    </FormDialog>
  );
}

async function countEnded(filter: RunFilter): Promise<number> {
  const ended = partOf({ ...filter, limit: MOST_COUNTED + 1 }, "ended");
  return ended ? (await execute({ type: "listRuns", filter: ended })).length : 0;
}

function describeCount(count: number | undefined): string {
  if (count === undefined) return "these runs";
  return count > MOST_COUNTED ? `over ${formatCount(MOST_COUNTED)} runs` : counted(count, "run");
}
