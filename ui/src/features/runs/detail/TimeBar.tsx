// The line from a run's start to its end, which shows where its time went.

import type { EngineEvent, RunSummary } from "../../../backend";
import { useNow } from "../../../shared/hooks/useNow";
import { formatClock, formatFinalSpan, formatSpan } from "../../../shared/text/time";
import { derivePhases, type PhaseKind, timeIn } from "./phases";

const NAMES: [PhaseKind, string][] = [
  ["working", "Working"],
  ["waiting", "Waiting for you"],
  ["held", "On hold"],
  ["unwatched", "Not watched"],
];

export function TimeBar({ run, events }: { run: RunSummary; events: EngineEvent[] }) {
  const now = useNow(!run.outcome);
  const end = Math.max(run.outcome?.at ?? now, run.createdAt + 1);
  const phases = derivePhases(events, run.createdAt, end);
  // Shares are whole thousandths, so that the bar is laid out only when it would look different.
  const share = (span: number) => Math.round((1000 * span) / (end - run.createdAt));
  const growing = run.outcome ? undefined : phases.at(-1)?.kind;
  return (
    <div>
      <div className="row hint phases-row" aria-hidden>
        <time>{formatClock(run.createdAt)}</time>
        <div className="phases">
          {phases.map(({ kind, from, to }) => (
            <span key={from} className={`phase-${kind}`} style={{ flexGrow: share(to - from) }} />
          ))}
        </div>
        <time>{run.outcome ? formatClock(end) : "now"}</time>
      </div>
      <ul className="legend hint">
        {NAMES.filter(([kind]) => timeIn(phases, kind) > 0).map(([kind, name]) => (
          <li key={kind} className="figure">
            <span className={`phase-${kind}`} />
            {name} {(kind === growing ? formatSpan : formatFinalSpan)(timeIn(phases, kind))}
          </li>
        ))}
      </ul>
    </div>
  );
}
