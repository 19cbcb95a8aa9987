// What a run did just before it asked, for the dialog of its question.

import type { RunId } from "../../../backend";
import { clip } from "../../../shared/text/text";
import { formatClock } from "../../../shared/text/time";
import { deriveTimeline } from "./timeline";
import { useRun } from "./useRun";

const MOST_STEPS = 3;

export function LastSteps({ run, before }: { run: RunId; before: number }) {
  const { data } = useRun(run);
  if (!data) return null;
  const earlier = data.events.filter(({ at }) => at <= before);
  const steps = deriveTimeline(earlier, data.detail.summary).filter(
    ({ mark, tone }) => mark !== "needs_input" && (mark !== "step" || tone === "work"),
  );
  if (steps.length === 0) return null;
  return (
    <ol className="last-steps hint" aria-label="Its last steps">
      {steps.slice(-MOST_STEPS).map(({ key, at, text }) => (
        <li key={key} className="row">
          <time>{formatClock(at)}</time>
          <span className="cut">{clip(text, 300)}</span>
        </li>
      ))}
    </ol>
  );
}
