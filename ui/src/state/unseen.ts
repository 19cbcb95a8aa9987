// The runs that went wrong and that the person has not looked at.

import { useQuery } from "@tanstack/react-query";
import { execute, type RunId } from "../backend";
import type { EngineState } from "./engineState";
import { notifyFailure } from "./notices";

const NONE = { count: 0, runs: new Set<RunId>() };

/** It changes when a run goes wrong, is seen or is deleted. */
export function problemsRevision({ snapshots, overview }: EngineState): string {
  return `${snapshots} ${overview.unseenChanges} ${overview.deletions}`;
}

export function useUnseen(): { count: number; runs: ReadonlySet<RunId> } {
  const { data } = useQuery({
    queryKey: ["unseen"],
    async queryFn() {
      const { count, runs } = await execute({ type: "listUnseen" });
      return { count, runs: new Set(runs) };
    },
    staleTime: Number.POSITIVE_INFINITY,
    meta: { revision: problemsRevision, spacing: 250 },
  });
  return data ?? NONE;
}

/** With no run, marks them all. */
export function markSeen(run: RunId | null) {
  execute({ type: "markSeen", run }).catch(notifyFailure);
}
