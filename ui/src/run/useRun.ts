// All that is known of the open run, read again as its revision grows.

import { useCallback } from "react";
import {
  type EngineEvent,
  execute,
  type RunDetail,
  type RunId,
  type RunSummary,
  type Seq,
} from "../backend";
import { useNow } from "../lib/useNow";
import { useQuery } from "../lib/useQuery";
import { useEngine } from "../state/engine";
import { findRun } from "../state/mirror";
import { catchUp } from "./catchUp";

/** A poll that changes nothing is no new revision, yet it moves "last heard". */
const REFRESH_WHILE_LIVE = 3000;

type Loaded = { detail: RunDetail; events: EngineEvent[] };

export function useRun(run: RunId) {
  const listed = useEngine((mirror) => findRun(mirror, run));
  const isLive = listed?.outcome === null;
  const now = useNow(isLive);
  const version = `${listed?.revision} ${isLive && Math.floor(now / REFRESH_WHILE_LIVE)}`;

  const load = useCallback(
    async (previous: Loaded | undefined): Promise<Loaded> => {
      const askedAt = Date.now();
      const detail = await execute({ type: "getRun", run });
      const readPage = (after: Seq | null) => execute({ type: "runEvents", run, after });
      const until = detail.summary.outcome ? Infinity : askedAt;
      return { detail, events: await catchUp(previous?.events ?? [], readPage, until) };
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
