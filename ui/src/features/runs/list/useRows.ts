// The rows of a filter: live runs from the feed, and history read a page at a time.

import { useCallback, useMemo, useRef, useState } from "react";
import { execute, type RunFilter, type RunId, type RunSummary } from "../../../backend";
import { useQuery } from "../../../shared/hooks/useQuery";
import { useThrottled } from "../../../shared/hooks/useThrottled";
import { rememberRuns, useEngine } from "../../../state/engine";
import { forgetRuns, mergeRuns } from "../../../state/engineState";
import { EVERY_RUN, type ListFilter, matches, partOf } from "./filter";
import { historyRows, liveRows, type Row } from "./rows";

const PAGE = 100;
/** Enough to fill a tall window. */
const FIRST_ROWS = 30;
/** After this many new runs the history is read afresh, so that the store does not grow all day. */
const MOST_NEW = 1000;
const READ_AGAIN_EVERY = 400;

type Reading = {
  ids: Set<RunId>;
  /** How many ended runs were asked for. */
  depth: number;
  /** The oldest run read so far, or `null` once there are no more. */
  edge: RunSummary | null;
  version: string;
};

/** Lets the window's first drawing have rows in it. */
export async function readNewestRuns() {
  rememberRuns(await list(partOf({ ...EVERY_RUN, limit: FIRST_ROWS }, "ended")));
}

/** `filter` must be memoized. */
export function useRows(filter: ListFilter) {
  const listed = useEngine((engine) => engine.listed);
  const settled = useEngine((engine) => engine.settled);
  const { reading, error, loadOlder } = useReading(filter);

  const isListed = useCallback(
    (run: RunSummary) => matches(run, filter) && (!filter.search || !!reading?.ids.has(run.id)),
    [filter, reading],
  );
  const history = useMemo(() => {
    const isPaged = (run: RunSummary) =>
      !reading?.edge || reading.ids.has(run.id) || run.createdAt > reading.edge.createdAt;
    const runs = [...settled.values()].filter((run) => isListed(run) && isPaged(run));
    return historyRows(runs, Date.now());
  }, [settled, isListed, reading]);
  const rows = useMemo(
    () => [...liveRows([...listed.values()].filter(isListed)), ...history],
    [listed, isListed, history],
  );

  // The last rows stay until a search is answered, so that the list does not blink at each key.
  const [shown, setShown] = useState<Row[]>(rows);
  const isSearching = filter.search !== null && !reading && !error;
  if (!isSearching && shown !== rows) setShown(rows);

  return { rows: isSearching ? shown : rows, loaded: reading !== undefined, error, loadOlder };
}

function useReading(filter: RunFilter) {
  // Only the engine knows what a search matches, so it is asked again as runs come and end.
  const version = useThrottled(
    useEngine(({ snapshots, overview: { deletions, totalRuns }, listed }) => {
      const runs = filter.search ? [totalRuns, listed.size] : [Math.floor(totalRuns / MOST_NEW)];
      return [snapshots, deletions, ...runs].join();
    }),
    READ_AGAIN_EVERY,
  );
  const wanted = useRef({ filter, version, older: false });
  Object.assign(wanted.current, { filter, version });

  const load = useCallback(
    async (previous: Reading | undefined): Promise<Reading> => {
      const { version, older } = wanted.current;
      wanted.current.older = false;
      const depth = (previous?.depth ?? PAGE) + (previous && older ? PAGE : 0);
      const kept = older && previous?.version === version && previous.edge ? previous : undefined;
      const limit = kept ? PAGE : depth;
      const { settled: maybeDeleted, listed } = useEngine.getState();

      // The live ones first, so that a run which ends in between is found twice, not never.
      const searchesLive = filter.search && !kept && listed.size > 0;
      const live = searchesLive ? await list(partOf(filter, "live")) : [];
      const page = await list(
        partOf({ ...filter, before: kept?.edge?.id ?? null, limit }, "ended"),
      );
      if (wanted.current.filter === filter) {
        // A reading from the top replaces what was known, of which some may have been deleted.
        useEngine.setState((engine) =>
          mergeRuns(kept ? engine : forgetRuns(engine, maybeDeleted), page),
        );
      }
      const ids = new Set([...(kept?.ids ?? []), ...[...live, ...page].map((run) => run.id)]);
      return { ids, depth, edge: page[limit - 1] ?? null, version };
    },
    [filter],
  );
  const { data: reading, error, refresh } = useQuery(load, version);

  const loadOlder = useCallback(() => {
    if (!reading?.edge) return;
    wanted.current.older = true;
    void refresh();
  }, [reading, refresh]);

  return { reading, error, loadOlder };
}

async function list(filter: RunFilter | null): Promise<RunSummary[]> {
  return filter ? execute({ type: "listRuns", filter }) : [];
}
