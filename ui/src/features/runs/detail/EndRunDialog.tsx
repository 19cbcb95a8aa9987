// Asks before a run is cancelled or given up.

import { execute, type RunSummary } from "../../../backend";
import { FormDialog } from "../../../shared/components/FormDialog";
import { runName } from "../../../shared/runs/words";
import { closeDialog } from "../../../state/navigation";

const WORDS = {
  cancelRun: {
    title: "Cancel this run?",
    submit: "Cancel run",
    dismiss: "Keep running",
    effect: "The server is asked to stop. What it has already done is not undone.",
  },
  stopWaiting: {
    title: "Stop waiting for this run?",
    submit: "Stop waiting",
    dismiss: "Keep waiting",
    effect: "It ends here as interrupted. The server may still carry it out.",
  },
};

export function EndRunDialog({ how, run }: { how: keyof typeof WORDS; run: RunSummary }) {
  const { effect, ...words } = WORDS[how];
  const end = () => execute({ type: how, run: run.id }).then(closeDialog);
  return (
    <FormDialog {...words} size="small" danger onSubmit={end}>
      <p>
        <strong>{runName(run)}</strong> <span className="dim">{run.argumentsPreview}</span>
      </p>
      <p>{effect}</p>
    </FormDialog>
  );
}
