// A tool's latest runs as small bars, as high as each one's working time.

import type { LatestRun } from "../../backend";
import { Tip } from "../../shared/components/Tip";
import { counted } from "../../shared/text/text";
import { formatMeasure } from "../../shared/text/time";
import { cross } from "./lanes/geometry";

const PITCH = 6;
const HIGHEST = 12;
/** This many pixels stay free above the bars, for the crosses. */
const HEADROOM = 7;

export function Trend({ runs }: { runs: LatestRun[] }) {
  if (runs.length === 0) return <span className="dim">–</span>;
  const longest = Math.max(1, ...runs.map((run) => run.worked ?? 0));
  const paths = { done: "", wrong: "", crosses: "" };
  for (const [index, { worked, wentWrong }] of runs.entries()) {
    const height = Math.max(2, Math.round((HIGHEST * (worked ?? 0)) / longest));
    const [x, y] = [index * PITCH + 2, HEADROOM + HIGHEST - height];
    paths[wentWrong ? "wrong" : "done"] += `M${x} ${y}h4v${height}h-4z`;
    if (wentWrong) paths.crosses += cross(x + 2, y - 4, 2);
  }
  const times = runs.map(
    ({ worked, wentWrong }) =>
      `${worked === null ? "no time" : formatMeasure(worked)}${wentWrong ? " (went wrong)" : ""}`,
  );
  const text = `The last ${counted(runs.length, "run")}, oldest first: ${times.join(", ")}`;
  return (
    <Tip text={text}>
      <svg
        className="trend"
        width={runs.length * PITCH}
        height={HEADROOM + HIGHEST}
        role="img"
        aria-label={text}
      >
        <path className="ink-done" d={paths.done} />
        <path className="trend-wrong" d={paths.wrong} />
        <path className="ink-wrong fine" d={paths.crosses} />
      </svg>
    </Tip>
  );
}
