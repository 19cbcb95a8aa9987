// What the clock says about a live run: how long it may need, and whether to worry.

import type { EngineEvent, RunDetail } from "../../../backend";
import { formatSpan, MINUTE } from "../../../shared/text/time";

/** The pace is that of the last minute, where that has enough updates to tell. */
const PACE_OVER = MINUTE;
const FEWEST_UPDATES = 3;
const SHORTEST_MEASURE = 2000;

/** After these, work starts anew: the time before says nothing of the pace, nor of silence. */
const FRESH_STARTS = ["sent", "answered", "withdrawn", "released", "resumed", "attached"];

/** Milliseconds to go at the recent pace, or `null` where progress allows no estimate. */
export function estimate(events: EngineEvent[], now: number): number | null {
  const updates = steadyUpdates(events);
  const [last, first] = [updates[0], updates.at(-1)];
  if (!last?.total || !first || updates.length < FEWEST_UPDATES) return null;
  const span = last.at - first.at;
  if (span < SHORTEST_MEASURE || last.value <= first.value) return null;
  const since = now - last.at;
  const hasStalled = since > Math.max(10_000, (3 * span) / (updates.length - 1));
  const left = ((last.total - last.value) * span) / (last.value - first.value) - since;
  return hasStalled || left <= 0 || !Number.isFinite(left) ? null : left;
}

/** The latest updates that count towards one total, newest first. */
function steadyUpdates(events: EngineEvent[]) {
  const updates: { at: number; value: number; total: number | null }[] = [];
  for (const { at, kind } of events.toReversed()) {
    if (FRESH_STARTS.includes(kind.type)) break;
    if (kind.type !== "progress") continue;
    const { value, total } = kind.progress;
    const later = updates.at(-1);
    if (later && (total !== later.total || value > later.value)) break;
    if (updates.length >= FEWEST_UPDATES && at < (updates[0]?.at ?? at) - PACE_OVER) break;
    updates.push({ at, value, total });
  }
  return updates;
}

/** No finer than an estimate deserves, such as `about 2m left`. */
export function describeEstimate(left: number): string {
  if (left > 48 * 60 * MINUTE) return "days left";
  const unit = left <= 10_000 ? 1000 : left <= 90_000 ? 5000 : MINUTE;
  return `about ${formatSpan(Math.max(1, Math.round(left / unit)) * unit).replace(" 00s", "")} left`;
}

/** How long a working run has heard nothing, once that is worth a warning. */
export function longSilence(detail: RunDetail, events: EngineEvent[], now: number): number | null {
  const { summary: run, task, lastHeardAt } = detail;
  if (run.state !== "working" || run.hold) return null;
  const started = events.findLast(({ kind }) => FRESH_STARTS.includes(kind.type));
  const silence = now - Math.max(lastHeardAt ?? 0, started?.at ?? run.createdAt);
  return silence >= Math.max(MINUTE, 3 * (task?.pollInterval ?? 0)) ? silence : null;
}

/** What is left of a task's time to live, once that is little. Negative when it has passed. */
export function shortTtl({ summary, task }: RunDetail, now: number): number | null {
  if (!task?.expiresAt) return null;
  const left = task.expiresAt - now;
  const lifetime = Math.max(0, task.expiresAt - summary.createdAt);
  return left <= Math.min(10 * MINUTE, lifetime / 4) ? left : null;
}
