// A working run's bar, where its server has named a total.

import type { RunSummary } from "../../../backend";
import { percent } from "../../../shared/runs/words";

export function ProgressBar({ run }: { run: RunSummary }) {
  const done = percent(run.progress);
  if (done === null || run.state !== "working" || run.hold) return null;
  return (
    <>
      <span className="bar" role="progressbar" aria-label="Progress" aria-valuenow={done}>
        <span style={{ width: `${done}%` }} />
      </span>
      <span className="figure">{done}%</span>
    </>
  );
}
