// Puts runs in the order of the list: those that need the person, live ones, then history by day.

import type { RunSummary } from "../../../backend";
import { formatDay, startOfDay } from "../../../shared/text/time";

/** A live `run` is the copy in `listed`: its progress is for the row itself to read. */
export type Row = { key: string; heading: string; run?: never } | { key: string; run: RunSummary };

function newestFirst(a: RunSummary, b: RunSummary): number {
  return b.createdAt - a.createdAt || (a.id === b.id ? 0 : a.id < b.id ? 1 : -1);
}

export function liveRows(runs: RunSummary[]): Row[] {
  const sorted = runs.toSorted(newestFirst);
  const asks = (run: RunSummary) => run.needsPerson;
  return [
    ...section("Needs you", sorted.filter(asks)),
    ...section(
      "Active",
      sorted.filter((run) => !asks(run)),
    ),
  ];
}

export function historyRows(runs: RunSummary[], now: number): Row[] {
  const rows: Row[] = [];
  let dayStart = Number.POSITIVE_INFINITY;
  for (const run of runs.toSorted(newestFirst)) {
    if (run.createdAt < dayStart) {
      dayStart = startOfDay(run.createdAt);
      const day = formatDay(run.createdAt, now);
      rows.push(heading(day === "Today" ? "Earlier today" : day));
    }
    rows.push({ key: run.id, run });
  }
  return rows;
}

function section(title: string, runs: RunSummary[]): Row[] {
  return runs.length > 0 ? [heading(title), ...runs.map((run) => ({ key: run.id, run }))] : [];
}

function heading(title: string): Row {
  return { key: `#${title}`, heading: title };
}
