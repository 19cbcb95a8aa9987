// Asks before the selected runs are cancelled or deleted.

import { execute, type RunId } from "../../../backend";
import { FormDialog } from "../../../shared/components/FormDialog";
import { counted } from "../../../shared/text/text";
import { closeDialog, selectRuns } from "../../../state/navigation";
import { acknowledge } from "../../../state/notices";
import { cancelAll } from "./several";

const WAYS = {
  cancel: {
    verb: "Cancel",
    dismiss: "Keep running",
    effect: "Their servers are asked to stop. What they have already done is not undone.",
    done: "Asked to stop",
    perform: cancelAll,
  },
  delete: {
    verb: "Delete",
    dismiss: "Keep",
    effect: "Their results, timelines and logs go with them. This cannot be undone.",
    done: "Deleted",
    perform: (runs: RunId[]) => execute({ type: "deleteChosenRuns", runs }),
  },
};

export function EndRunsDialog({ how, runs }: { how: keyof typeof WAYS; runs: RunId[] }) {
  const { verb, dismiss, effect, done, perform } = WAYS[how];
  const action = `${verb} ${counted(runs.length, "run")}`;

  async function end() {
    acknowledge(`${done} ${counted(await perform(runs), "run")}.`);
    selectRuns([]);
    closeDialog();
  }

  return (
    <FormDialog
      title={`${action}?`}
      submit={action}
      dismiss={dismiss}
      size="small"
      danger
      onSubmit={end}
    >
      <p>{effect}</p>
    </FormDialog>
  );
}
