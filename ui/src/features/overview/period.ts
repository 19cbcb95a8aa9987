// The period that the overview shows, and the times that its axis names.

import type { Period } from "../../backend";
import {
  DAY,
  formatClock,
  formatMinute,
  formatWeekday,
  HOUR,
  MINUTE,
  SECOND,
  startOfDay,
} from "../../shared/text/time";

export const RANGES = [
  ["quarter", "15m"],
  ["hour", "1h"],
  ["today", "Today"],
  ["week", "7 days"],
] as const;
export type Range = (typeof RANGES)[number][0];

const STEPS = [1, 2, 5, 15, 30]
  .map((it) => it * SECOND)
  .concat(
    [1, 2, 5, 10, 15, 30].map((it) => it * MINUTE),
    [1, 2, 3, 6, 12, 24, 48].map((it) => it * HOUR),
  );

/** It covers at least the range, and moves on in steps, so that a window at rest has nothing to draw. */
export function periodOf(range: Range, now: number): Period {
  const step = { quarter: MINUTE, hour: 5 * MINUTE, today: HOUR, week: HOUR }[range];
  const begun = now - ((now - startOfDay(now)) % step);
  const back = { quarter: 15 * MINUTE, hour: HOUR, today: begun - startOfDay(now), week: 7 * DAY };
  return { from: begun - back[range], to: begun + step };
}

/** The shortest range of an hour or more that has a run of that time in it. */
export function rangeFor(latest: number, now: number): Range {
  if (latest >= now - HOUR) return "hour";
  return latest >= startOfDay(now) ? "today" : "week";
}

/** Round local times, at most `most` of them. */
export function ticksOf({ from, to }: Period, most: number): { at: number; label: string }[] {
  const step = STEPS.find((it) => (to - from) / it <= most) ?? 4 * DAY;
  const label = step < MINUTE ? formatClock : formatMinute;
  const ticks: { at: number; label: string }[] = [];
  // Ticks are counted by the calendar, since a day on which the clocks change is not 24 hours long.
  const midnight = new Date(startOfDay(from));
  for (
    let count = Math.max(0, Math.floor((from - midnight.getTime() - HOUR) / step));
    ;
    count += 1
  ) {
    const at = new Date(midnight).setMilliseconds(count * step);
    if (at >= to) return ticks;
    if (at < from || at === ticks.at(-1)?.at) continue;
    ticks.push({ at, label: at === startOfDay(at) ? formatWeekday(at) : label(at) });
  }
}
