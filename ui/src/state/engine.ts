// The mirror as a store that components read.

import { create } from "zustand";
import {
  type RunId,
  type RunSummary,
  type ServerId,
  type ServerView,
  subscribe,
  type Update,
} from "../backend";
import { followFeed } from "./feed";
import { applyUpdate, emptyMirror, isProgress, mergeRuns } from "./mirror";
import { notifyFailure } from "./notices";

export const useEngine = create(() => emptyMirror);

/** Progress that came while the window was hidden, where nobody would see it drawn. */
const unseen = new Map<RunId, RunSummary>();

/** Keeps the mirror current. `observer` sees each update once the mirror has it. */
export function connect(observer: (update: Update) => void) {
  followFeed(
    (receiver) => subscribe(receiver).catch(notifyFailure),
    (update) => {
      const runs = setProgressAside(update);
      useEngine.setState((mirror) => applyUpdate(mirror, { ...update, runs }));
      observer(update);
    },
  );
  document.addEventListener("visibilitychange", () => {
    rememberRuns([...unseen.values()]);
    unseen.clear();
  });
}

/** Returns the runs that cannot wait. */
function setProgressAside({ number, runs }: Update): RunSummary[] {
  if (number === 0) unseen.clear();
  if (number === 0 || !document.hidden) return runs;
  for (const run of runs) {
    if (isProgress(useEngine.getState(), run)) unseen.set(run.id, run);
    else unseen.delete(run.id);
  }
  return runs.filter((run) => !unseen.has(run.id));
}

/** For runs that a command returned, which may be ahead of the feed or not in it. */
export function rememberRuns(runs: RunSummary[]) {
  useEngine.setState((mirror) => mergeRuns(mirror, runs));
}

/** For a server that was just saved, so that it can be shown before the feed brings it. */
export function rememberServer(server: ServerView) {
  const { servers } = useEngine.getState();
  if (servers.every(({ id }) => id !== server.id)) {
    useEngine.setState({ servers: [...servers, server] });
  }
}

export function useServer(id: ServerId | null | undefined): ServerView | undefined {
  return useEngine((mirror) => mirror.servers.find((server) => server.id === id));
}
