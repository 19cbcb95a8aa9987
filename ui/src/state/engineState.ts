// The page's copy of what the engine knows, and how an update changes it.

import type {
  InputId,
  InputView,
  Library,
  Overview,
  RunId,
  RunSummary,
  ServerId,
  ServerView,
  Update,
} from "../backend";

const MANY_RUNS = 1000;

type Runs = ReadonlyMap<RunId, RunSummary>;

export type EngineState = {
  /** How many snapshots have come. With a new one, whatever was read by command is read again. */
  snapshots: number;
  servers: ServerView[];
  live: Runs;
  /** `live` as it was when a run last came, went or moved in the lists. Progress leaves it alone. */
  listed: Runs;
  /** Grows with each change to `listed`. */
  listings: number;
  /** Runs that ended since the history was last read. Apart from `live`, so that progress does not redraw it. */
  settled: Runs;
  /** Oldest first. */
  inputs: InputView[];
  library: Library;
  overview: Overview;
};

export const emptyEngineState: EngineState = {
  snapshots: 0,
  servers: [],
  live: new Map(),
  listed: new Map(),
  listings: 0,
  settled: new Map(),
  inputs: [],
  library: {
    preferences: {
      theme: "system",
      retention: { days: null, runs: null },
      model: null,
      panes: null,
      window: null,
      notifications: {
        needs: true,
        problems: true,
        agentsProblems: true,
        endsAfter: 10_000,
        onDesktop: true,
        command: null,
      },
    },
    policies: [],
    rules: [],
    savedCalls: [],
    connections: [],
  },
  overview: {
    totalRuns: 0,
    deletions: 0,
    unseenChanges: 0,
    resumed: { live: 0, finished: 0, lost: 0, interrupted: 0 },
    storageProblem: null,
    setAside: 0,
  },
};

export function applyUpdate(engine: EngineState, update: Update): EngineState {
  const base =
    update.number === 0
      ? { ...emptyEngineState, settled: engine.settled, snapshots: engine.snapshots + 1 }
      : engine;
  return {
    ...mergeRuns(base, update.runs),
    servers: mergeServers(update.servers ?? base.servers, update.changedServers),
    inputs: mergeInputs(base.inputs, update),
    library: update.library ?? base.library,
    overview: update.overview,
  };
}

/** Takes in copies of runs from anywhere. The higher revision wins, whichever came first. */
export function mergeRuns(engine: EngineState, runs: RunSummary[]): EngineState {
  const copies: { live?: Map<RunId, RunSummary>; settled?: Map<RunId, RunSummary> } = {};
  const read = (name: "live" | "settled") => copies[name] ?? engine[name];
  const write = (name: "live" | "settled") => {
    copies[name] ??= new Map(engine[name]);
    return copies[name];
  };
  for (const run of runs) {
    const known = read("live").get(run.id) ?? read("settled").get(run.id);
    if (known && known.revision >= run.revision) continue;
    if (known) write(known.outcome ? "settled" : "live").delete(run.id);
    write(run.outcome ? "settled" : "live").set(run.id, run);
  }
  const isSameListing = !copies.live || runs.every((run) => isProgress(engine, run));
  if (isSameListing) return { ...engine, ...copies };
  return { ...engine, ...copies, listed: read("live"), listings: engine.listings + 1 };
}

/** Whether this copy leaves a live run where it is in every list and count. */
export function isProgress(engine: EngineState, run: RunSummary): boolean {
  const known = engine.live.get(run.id);
  return known?.state === run.state && known.needsPerson === run.needsPerson;
}

/** Sorting many runs again takes frames, which a new question should not wait for. */
export function yieldsToQuestion(engine: EngineState, update: Update, run: RunSummary): boolean {
  return update.opened.length > 0 && engine.live.size > MANY_RUNS && engine.live.has(run.id);
}

/** Drops ended runs that may have been deleted. A copy that has come since stays. */
export function forgetRuns(engine: EngineState, maybeDeleted: Runs): EngineState {
  const kept = [...engine.settled].filter(([id, run]) => maybeDeleted.get(id) !== run);
  return { ...engine, settled: new Map(kept) };
}

export function findRun(engine: EngineState, id: RunId | null): RunSummary | undefined {
  return id === null ? undefined : (engine.live.get(id) ?? engine.settled.get(id));
}

export function findServer(
  engine: EngineState,
  id: ServerId | null | undefined,
): ServerView | undefined {
  return engine.servers.find((server) => server.id === id);
}

function mergeServers(servers: ServerView[], changed: ServerView[]): ServerView[] {
  if (changed.length === 0) return servers;
  const newer = new Map(changed.map((server) => [server.id, server]));
  return servers.map((server) => newer.get(server.id) ?? server);
}

function mergeInputs(inputs: InputView[], { opened, closed }: Update): InputView[] {
  if (opened.length + closed.length === 0) return inputs;
  const open = new Map<InputId, InputView>([...inputs, ...opened].map((it) => [it.id, it]));
  for (const input of closed) open.delete(input.id);
  return [...open.values()].sort((a, b) => a.askedAt - b.askedAt);
}
