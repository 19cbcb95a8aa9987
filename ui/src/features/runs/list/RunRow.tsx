// One run in the list: tool, arguments, server, what is happening and for how long.

import { memo } from "react";
import type { Origin, RunId, RunSummary } from "../../../backend";
import { useNow } from "../../../shared/hooks/useNow";
import { describeActivity, folderName, runName } from "../../../shared/runs/words";
import { clip } from "../../../shared/text/text";
import { formatFinalSpan, formatSpan } from "../../../shared/text/time";
import { useEngine } from "../../../state/engine";
import { findRun } from "../../../state/engineState";
import { selectRun } from "../../../state/navigation";
import { ProgressBar } from "./ProgressBar";
import { StateIcon } from "./StateIcon";

export function rowId(run: RunId): string {
  return `run-${run}`;
}

export const RunRow = memo(({ listed, selected }: { listed: RunSummary; selected: boolean }) => {
  const run = useEngine((engine) => findRun(engine, listed.id)) ?? listed;
  const now = useNow(!run.outcome);
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the list has the focus and takes the keys
    <div
      id={rowId(run.id)}
      className="run-row"
      role="option"
      aria-selected={selected}
      onClick={() => selectRun(run.id)}
    >
      <StateIcon run={run} />
      <div className="row">
        <span className="grow cut">
          <strong>{clip(runName(run), 200)}</strong>{" "}
          <span className="dim">{run.argumentsPreview}</span>
        </span>
        <span className="hint cut run-server">{run.server}</span>
      </div>
      <div className="row hint">
        <ProgressBar run={run} />
        <span className={run.state === "needs_input" ? "grow cut ask" : "grow cut"}>
          {clip(describeActivity(run), 300)}
        </span>
        <span className="figure">
          {run.outcome
            ? formatFinalSpan(run.outcome.at - run.createdAt)
            : formatSpan(now - run.createdAt)}
        </span>
      </div>
      {run.origin && <Agent origin={run.origin} />}
    </div>
  );
});

function Agent({ origin: { client, folder, waiter } }: { origin: Origin }) {
  return (
    <div className="row hint run-agent">
      <span className="grow cut" title={folder}>
        via {clip(client, 100)} in {folderName(folder)}
      </span>
      {!waiter && <span className="figure ask">The agent stopped waiting</span>}
    </div>
  );
}
