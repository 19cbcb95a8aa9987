// The ended runs that match a filter, read a page at a time.

import { infiniteQueryOptions } from "@tanstack/react-query";
import { execute, type RunFilter, type RunId, type RunSummary } from "../../../backend";
import { useEngine } from "../../../state/engine";
import type { EngineState } from "../../../state/engineState";
import { partOf } from "./filter";

const PAGE = 100;
/** After this many new runs the history is read afresh, so that the store does not grow all day. */
const MOST_NEW = 1000;
const READ_AGAIN_EVERY = 400;

type Settled = EngineState["settled"];

export type Page = {
  ended: RunSummary[];
  /** The run that the next page follows, unless this is the last. */
  oldest?: RunSummary;
  /** On the first page of a search, the live runs that it found. */
  live: Pick<RunSummary, "id">[];
  /** On the first page, the store's earlier ended runs that it lacks. Some may have been deleted. */
  replaces?: Settled;
};

export function historyQuery(filter: RunFilter) {
  return infiniteQueryOptions({
    queryKey: ["history", filter],
    queryFn: ({ pageParam }) => readPage(filter, pageParam),
    initialPageParam: null as RunId | null,
    getNextPageParam: (page) => page.oldest?.id,
    meta: {
      // Only the engine knows what a search matches, so it is asked again as runs come and end.
      revision: ({ snapshots, overview: { deletions, totalRuns }, listed }) => {
        const runs = filter.search ? [totalRuns, listed.size] : [Math.floor(totalRuns / MOST_NEW)];
        return [snapshots, deletions, ...runs].join();
      },
      spacing: READ_AGAIN_EVERY,
    },
  });
}

async function readPage(filter: RunFilter, before: RunId | null): Promise<Page> {
  const { settled, listed } = useEngine.getState();
  const isFirst = before === null;
  // The live ones first, so that a run which ends in between is found twice, not never.
  const searchesLive = isFirst && filter.search && listed.size > 0;
  const live = searchesLive ? await listRuns(partOf(filter, "live")) : [];
  const ended = await listRuns(partOf({ ...filter, before, limit: PAGE }, "ended"));
  return {
    ended,
    oldest: ended[PAGE - 1],
    live: live.map(({ id }) => ({ id })),
    replaces: isFirst ? without(settled, ended) : undefined,
  };
}

function without(settled: Settled, runs: RunSummary[]): Settled {
  const rest = new Map(settled);
  for (const run of runs) rest.delete(run.id);
  return rest;
}

/** The pages' runs, and those that the feed has brought since and that belong among them. */
export function endedRuns(pages: Page[], settled: Settled): RunSummary[] {
  const fed = new Map([...settled].filter(([id, run]) => pages[0]?.replaces?.get(id) !== run));
  const latest = (read: RunSummary) => {
    const known = fed.get(read.id);
    fed.delete(read.id);
    // Of two equal copies the store's is kept, since its row is drawn already.
    return known && known.revision >= read.revision ? known : read;
  };
  const paged = pages.flatMap((page) => page.ended.map(latest));
  const oldest = pages.at(-1)?.oldest?.createdAt ?? Number.NEGATIVE_INFINITY;
  return paged.concat([...fed.values()].filter((run) => run.createdAt > oldest));
}

export async function listRuns(filter: RunFilter | null): Promise<RunSummary[]> {
  return filter ? execute({ type: "listRuns", filter }) : [];
}
