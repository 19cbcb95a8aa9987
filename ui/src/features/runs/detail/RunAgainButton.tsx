// Makes the run's call again.

import type { RunSummary } from "../../../backend";
import type { Action } from "../../../shared/hooks/useAction";
import { ariaKeys } from "../../../shared/platform/keys";
import { runAgain } from "../../../shared/runs/again";

export function RunAgainButton({ run, action }: { run: RunSummary; action: Action }) {
  return (
    <button
      type="button"
      aria-keyshortcuts={ariaKeys("Ctrl+R")}
      // The second click of two may land on the same button of the new run.
      onClick={({ detail: clicks }) => clicks < 2 && action.perform(() => runAgain(run))}
    >
      Run again
    </button>
  );
}
