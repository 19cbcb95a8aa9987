// Puts the runs that went wrong in the same way together.

import type { RunId, RunSummary } from "../../backend";
import { describeActivity } from "../../shared/runs/words";

type Problem = { latest: RunSummary; text: string; count: number; isNew: boolean };

/** Those with a run that the person has not seen come first, and then the latest. */
export function groupProblems(runs: RunSummary[], unseen: ReadonlySet<RunId>): Problem[] {
  const groups = new Map<string, Problem>();
  for (const run of runs.toSorted((a, b) => endOf(b) - endOf(a))) {
    const text = (!run.mayHaveTakenEffect && run.activity) || describeActivity(run);
    // Messages often differ only in a time, a count or an id.
    const key = JSON.stringify([run.serverId, run.tool, text.replace(/\d+/g, "#")]);
    const group = groups.get(key) ?? { latest: run, text, count: 0, isNew: false };
    groups.set(key, { ...group, count: group.count + 1, isNew: group.isNew || unseen.has(run.id) });
  }
  return [...groups.values()].sort((a, b) => Number(b.isNew) - Number(a.isNew));
}

export function endOf(run: RunSummary): number {
  return run.outcome?.at ?? run.createdAt;
}
