// All that is known of the open run, read again as its revision grows.

import { useCallback } from "react";
import {
  type EngineEvent,
  execute,
  type RunDetail,
  type RunId,
  type RunSummary,
  type Seq,
} from "../../../backend";
import { usePeriodCount } from "../../../shared/hooks/useNow";
import { useQuery } from "../../../shared/hooks/useQuery";
import { useEngine } from "../../../state/engine";
import { findRun } from "../../../state/engineState";
import { catchUp } from "./catchUp";

/** A poll that changes nothing is no new revision, yet it moves "last heard". */
export const REFRESH_WHILE_LIVE = 5000;

type Loaded = { detail: RunDetail; events: EngineEvent[] };
/** `completeAt` is the revision up to which no event is missing. */
type Reading = Loaded & { completeAt?: number };

export function useRun(run: RunId) {
  const listed = useEngine((engine) => findRun(engine, run));
  const periods = usePeriodCount(REFRESH_WHILE_LIVE, listed?.outcome === null);
  const version = `${listed?.revision} ${periods}`;

  const load = useCallback(
    async (previous: Reading | undefined): Promise<Reading> => {
      const askedAt = Date.now();
      const detail = await execute({ type: "getRun", run });
      const { revision, outcome } = detail.summary;
      if (previous?.completeAt === revision) return { ...previous, detail };
      const readPage = (after: Seq | null) => execute({ type: "runEvents", run, after });
      const events = await catchUp(previous?.events ?? [], readPage, outcome ? Infinity : askedAt);
      return { detail, events, completeAt: events === previous?.events ? revision : undefined };
    },
    [run],
  );
  const { data, error } = useQuery(load, version);
  return { data: data && withLatestProgress(data, listed), error, version };
}

/** The feed is ahead of any reading, and the run's row shows what it says. */
function withLatestProgress({ detail, events }: Loaded, listed?: RunSummary): Loaded {
  if (!listed || listed.revision <= detail.summary.revision) return { detail, events };
  const { progress, statusMessage } = listed;
  return { detail: { ...detail, summary: { ...detail.summary, progress, statusMessage } }, events };
}
