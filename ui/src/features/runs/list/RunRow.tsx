// One run in the list: tool, arguments, server, what is happening, since when and for how long.

import { memo } from "react";
import type { Origin, RunId, RunSummary } from "../../../backend";
import { Tip } from "../../../shared/components/Tip";
import { useNow } from "../../../shared/hooks/useNow";
import { StateIcon } from "../../../shared/runs/StateIcon";
import { describeActivity, folderName, runName } from "../../../shared/runs/words";
import { clip } from "../../../shared/text/text";
import {
  formatAge,
  formatFinalSpan,
  formatMinute,
  formatSpan,
  SECOND,
} from "../../../shared/text/time";
import { useEngine } from "../../../state/engine";
import { findRun } from "../../../state/engineState";
import { ProgressBar } from "./ProgressBar";
import { useUsualTime } from "./usual";

export function rowId(run: RunId): string {
  return `run-${run}`;
}

type Props = {
  listed: RunSummary;
  selected: boolean;
  /** The arrow keys move on from the current row. */
  current?: boolean;
  unseen?: boolean;
};

/** A row has no handlers, since its list takes the clicks and the keys. */
export const RunRow = memo(({ listed, selected, current, unseen }: Props) => {
  const run = useEngine((engine) => findRun(engine, listed.id)) ?? listed;
  return (
    // biome-ignore lint/a11y/useFocusableInteractive: the list has the focus
    <div
      id={rowId(run.id)}
      className={current ? "run-row is-current" : "run-row"}
      role="option"
      aria-selected={selected}
    >
      <StateIcon run={run} />
      <div className="row">
        <span className="grow cut">
          <strong>{clip(runName(run), 200)}</strong>{" "}
          <span className="dim">{run.argumentsPreview}</span>
        </span>
        <span className="hint cut run-server">{run.server}</span>
        <time className="hint">{formatMinute(run.createdAt)}</time>
      </div>
      {run.outcome ? (
        <div className="row hint">
          <span className="grow cut">{clip(describeActivity(run), 300)}</span>
          <span className="figure">{formatFinalSpan(run.outcome.at - run.createdAt)}</span>
        </div>
      ) : (
        <LiveLine run={run} />
      )}
      {run.origin && <Agent origin={run.origin} />}
      {unseen && <span className="unseen" role="img" aria-label="New" />}
    </div>
  );
});

function LiveLine({ run }: { run: RunSummary }) {
  const now = useNow();
  const usual = useUsualTime(run, now);
  return (
    <div className="row hint">
      <ProgressBar run={run} />
      <span className={run.state === "needs_input" ? "grow cut ask" : "grow cut"}>
        {usual?.isSlow && <span className="ask">Much slower than usual. </span>}
        {clip(describeActivity(run), 300)}
      </span>
      <span className="figure">
        {formatSpan(now - run.createdAt)}
        {usual && usual.median >= SECOND && `, usually ${formatAge(usual.median)}`}
      </span>
    </div>
  );
}

function Agent({ origin: { client, folder, waiter } }: { origin: Origin }) {
  return (
    <div className="row hint run-agent">
      <Tip text={folder}>
        <span className="cut">
          via {clip(client, 100)} in {folderName(folder)}
        </span>
      </Tip>
      <span className="grow" />
      {!waiter && <span className="figure ask">The agent stopped waiting</span>}
    </div>
  );
}
