// All that is known of the open run, read again as its revision grows.

import { useQuery } from "@tanstack/react-query";
import { execute, type RunId, type RunSummary, type Seq } from "../../../backend";
import { catchUp } from "../../../shared/logs/catchUp";
import { useEngine } from "../../../state/engine";
import { findRun } from "../../../state/engineState";
import { type RunReading, runKey } from "../../../state/openRun";

/** A poll that changes nothing is no new revision, yet it moves "last heard". */
export const REFRESH_WHILE_LIVE = 5000;

export function useRun(run: RunId) {
  const listed = useEngine((engine) => findRun(engine, run));
  const { data, error } = useQuery({
    queryKey: runKey(run),
    queryFn: ({ client, queryKey }) => readRun(run, client.getQueryData<RunReading>(queryKey)),
    meta: { revision: (engine) => findRun(engine, run)?.revision },
    ...whileLive(listed?.outcome === null),
  });
  return { data: data && withLatestProgress(data, listed), error };
}

/** The readings pause while the window is hidden, so one is due when it shows again. */
export function whileLive(isLive: boolean) {
  return { refetchInterval: isLive && REFRESH_WHILE_LIVE, refetchOnWindowFocus: isLive } as const;
}

async function readRun(run: RunId, previous: RunReading | undefined): Promise<RunReading> {
  const askedAt = Date.now();
  const detail = await execute({ type: "getRun", run });
  const { revision, outcome } = detail.summary;
  if (previous?.completeAt === revision) return { ...previous, detail };
  const readPage = (after: Seq | null) => execute({ type: "runEvents", run, after });
  const events = await catchUp(previous?.events ?? [], readPage, outcome ? Infinity : askedAt);
  return { detail, events, completeAt: events === previous?.events ? revision : undefined };
}

/** The feed is ahead of any reading, and the run's row shows what it says. */
function withLatestProgress({ detail, events }: RunReading, listed?: RunSummary): RunReading {
  if (!listed || listed.revision <= detail.summary.revision) return { detail, events };
  const { progress, activity } = listed;
  return { detail: { ...detail, summary: { ...detail.summary, progress, activity } }, events };
}
