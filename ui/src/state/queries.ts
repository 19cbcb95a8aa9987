// The cache of what is read by command. The feed says when an answer is out of date.
// Live runs are never in it: they change too often, and are in the engine's store.

import {
  notifyManager,
  type Query,
  QueryClient,
  type QueryObserverResult,
} from "@tanstack/react-query";
import type { Failure } from "../backend";
import { useEngine } from "./engine";
import type { EngineState } from "./engineState";

type QueryMeta = {
  /** The query is read again when this changes. It runs at every update, so keep it cheap. */
  revision: (engine: EngineState) => unknown;
  /** The least time between two such readings, in milliseconds. */
  spacing?: number;
};

declare module "@tanstack/react-query" {
  interface Register {
    defaultError: Failure | Error;
    queryMeta: QueryMeta;
  }
}

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      // The engine is on this machine, and what it refuses once it would refuse again.
      networkMode: "always",
      retry: false,
      refetchOnWindowFocus: false,
      // A result or a log can be megabytes, so nothing is kept once it is off the screen,
      // and no answer is compared with the one before.
      gcTime: 0,
      structuralSharing: false,
    },
  },
});

// The default is a timer, which can put an answer off to the next frame.
notifyManager.setScheduler(queueMicrotask);

const cache = queryClient.getQueryCache();
const outdated = new WeakSet<Query>();
const readAgainAt = new WeakMap<Query, number>();

useEngine.subscribe((engine, before) => {
  for (const query of cache.getAll()) {
    const revision = query.meta?.revision;
    if (revision && revision(engine) !== revision(before)) void readAgain(query);
  }
});

/**
 * Waits for a reading that is under way. Cancelling it would show nothing during a flood, and
 * joining it could miss the change. Changes that come meanwhile share one reading.
 */
async function readAgain(query: Query) {
  if (outdated.has(query)) return;
  outdated.add(query);
  const due = (readAgainAt.get(query) ?? Number.NEGATIVE_INFINITY) + (query.meta?.spacing ?? 0);
  const wait = due - performance.now();
  if (wait > 0) await new Promise((resolve) => setTimeout(resolve, wait));
  const isCached = () => cache.get(query.queryHash) === query;
  while (isCached() && query.state.fetchStatus !== "idle") await nextCacheEvent();
  outdated.delete(query);
  readAgainAt.set(query, performance.now());
  await queryClient.invalidateQueries({ queryKey: query.queryKey, exact: true });
}

function nextCacheEvent(): Promise<void> {
  return new Promise((resolve) => {
    const stop = cache.subscribe(() => {
      stop();
      resolve();
    });
  });
}

/** There is no answer yet, or the last one was a failure and another is on its way. */
export function isAwaited(
  query: Pick<QueryObserverResult, "isPending" | "isError" | "isFetching">,
) {
  return query.isPending || (query.isError && query.isFetching);
}
