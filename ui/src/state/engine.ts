// The engine's state as a store that components read.

import { create } from "zustand";
import {
  type RunId,
  type RunSummary,
  type ServerId,
  type ServerView,
  subscribe,
  type Update,
} from "../backend";
import {
  applyUpdate,
  emptyEngineState,
  findServer,
  isProgress,
  mergeRuns,
  yieldsToQuestion,
} from "./engineState";
import { followFeed } from "./feed";
import { notifyFailure } from "./notices";

export const useEngine = create(() => emptyEngineState);

/** Deferred runs wait this many milliseconds, so that a question's dialog is painted first. */
const QUESTION_FIRST = 150;

/** This holds progress while the window is hidden, and changes that would delay a question. */
const deferredRuns = new Map<RunId, RunSummary>();

/** Keeps the store current. `observer` sees each update once the store has it. */
export function connect(observer: (update: Update) => void) {
  followFeed(
    (receiver) => subscribe(receiver).catch(notifyFailure),
    (update) => {
      const runs = urgentRuns(update);
      useEngine.setState((engine) => applyUpdate(engine, { ...update, runs }));
      observer(update);
      if (runs.length < update.runs.length && update.opened.length > 0) {
        setTimeout(applyDeferredRuns, QUESTION_FIRST);
      }
    },
  );
  document.addEventListener("visibilitychange", applyDeferredRuns);
}

/** Gives the runs to apply at once, and defers the others. */
function urgentRuns(update: Update): RunSummary[] {
  if (update.number === 0) {
    deferredRuns.clear();
    return update.runs;
  }
  const engine = useEngine.getState();
  for (const run of update.runs) {
    const isUnseen = document.hidden && isProgress(engine, run);
    if (isUnseen || yieldsToQuestion(engine, update, run)) deferredRuns.set(run.id, run);
    else deferredRuns.delete(run.id);
  }
  return update.runs.filter((run) => !deferredRuns.has(run.id));
}

function applyDeferredRuns() {
  rememberRuns([...deferredRuns.values()]);
  deferredRuns.clear();
}

/** Stores runs that a command returned, since they may be ahead of the feed or not in it. */
export function rememberRuns(runs: RunSummary[]) {
  useEngine.setState((engine) => mergeRuns(engine, runs));
}

/** Stores a server that was just saved, so that it can be shown before the feed brings it. */
export function rememberServer(server: ServerView) {
  const { servers } = useEngine.getState();
  if (servers.every(({ id }) => id !== server.id)) {
    useEngine.setState({ servers: [...servers, server] });
  }
}

export function useServer(id: ServerId | null | undefined): ServerView | undefined {
  return useEngine((engine) => findServer(engine, id));
}
