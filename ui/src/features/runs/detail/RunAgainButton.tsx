// Makes the run's call again.

import type { RunSummary } from "../../../backend";
import type { Action } from "../../../shared/hooks/useAction";
import { runAgain } from "../../../shared/runs/again";

export function RunAgainButton({ run, action }: { run: RunSummary; action: Action }) {
  return (
    <button
      type="button"
      aria-keyshortcuts="Control+R"
      // The second click of two may land on the same button of the new run.
      onClick={({ detail: clicks }) => clicks < 2 && action.perform(() => runAgain(run))}
    >
      Run again
    </button>
  );
}
