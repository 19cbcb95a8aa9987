// Plain data for the unit tests.

import type {
  Comparison,
  EngineEvent,
  EventKind,
  InputView,
  Outcome,
  RunDetail,
  RunSummary,
  ServerSettings,
  ServerView,
  Update,
} from "../backend";
import { emptyEngineState } from "../state/engineState";

export function aRun(part: Partial<RunSummary> = {}): RunSummary {
  return {
    id: "run",
    revision: 1,
    serverId: "server",
    server: "releases",
    tool: "deploy",
    argumentsPreview: "",
    origin: null,
    state: "working",
    createdAt: 0,
    taskId: null,
    statusMessage: null,
    progress: null,
    hold: null,
    cancelRequested: false,
    onQuit: "resumes",
    canBeKept: false,
    outcome: null,
    needsPerson: false,
    waited: 0,
    wentWrong: false,
    mayHaveTakenEffect: false,
    neverSent: false,
    activity: null,
    actions: ["cancel", "stopWaiting", "saveCall"],
    refusedQuestion: null,
    ...part,
  };
}

export function aSettledRun(part: Partial<RunSummary> = {}, ending: Partial<Outcome> = {}) {
  const outcome: Outcome = {
    state: "completed",
    at: 0,
    error: null,
    toolError: false,
    preview: null,
    unwatched: false,
    ...ending,
  };
  return aRun({
    state: outcome.state,
    onQuit: null,
    outcome,
    actions: ["runAgain", "saveCall", "delete"],
    ...part,
  });
}

/** Its result has one changed line. */
export function aComparison(
  before: RunSummary,
  after: RunSummary,
  [was, is]: [string, string],
): Comparison {
  const lines = [
    { kind: "removed" as const, text: was },
    { kind: "added" as const, text: is },
  ];
  return {
    before: { run: before, worked: 1000 },
    after: { run: after, worked: 3000 },
    arguments: { places: [], shortfall: null },
    result: { places: [{ place: "text", lines }], shortfall: null },
  };
}

export function anInput(id: string, askedAt = 0, part: Partial<InputView> = {}): InputView {
  return {
    id,
    run: "run",
    candidates: [],
    reading: null,
    serverId: "server",
    server: "releases",
    askedAt,
    scope: "task",
    delivery: "task-update",
    question: { kind: "roots" },
    origin: null,
    heldCall: null,
    toolHints: { readOnly: false, destructive: false },
    headline: "Asks which folders it may read",
    fields: [],
    canBeRemembered: false,
    request: "{}",
    context: null,
    ...part,
  };
}

export function aQuestion(id: string, message: string, part: Partial<InputView> = {}): InputView {
  return anInput(id, 0, {
    question: { kind: "form", message, schema: "{}" },
    headline: message,
    ...part,
  });
}

export function anUpdate(number: number, part: Partial<Update> = {}): Update {
  const { overview } = emptyEngineState;
  const nothing = { servers: null, runs: [], opened: [], closed: [], library: null };
  return { number, ...nothing, changedServers: [], listChanges: [], overview, ...part };
}

export function eventsAt(...moments: [at: number, kind: EventKind][]): EngineEvent[] {
  return moments.map(([at, kind], seq) => ({ seq, at, shared: false, kind }));
}

export function aDetail(summary: RunSummary, part: Partial<RunDetail> = {}): RunDetail {
  const call = {
    arguments: "{}",
    task: "prefer",
    taskTtl: null,
    outputSchema: null,
    meta: null,
  } as const;
  return {
    summary,
    call: summary.tool === null ? null : { ...call, tool: summary.tool },
    originalArguments: null,
    options: { headers: [], limits: { timeout: null, deadline: null }, context: null },
    task: null,
    deadlineAt: null,
    lastHeardAt: null,
    warnings: [],
    unsaved: null,
    protocolAdvice: null,
    ...part,
  };
}

export function aServer(settings: Partial<ServerSettings> = {}): ServerView {
  return {
    id: "server",
    settings: {
      name: "releases",
      transport: { type: "http", url: "http://localhost/mcp", headers: [] },
      envFile: null,
      project: null,
      roots: [],
      watch: [],
      tenant: null,
      protocol: "auto",
      onAmbiguous: "refuse",
      limits: { timeout: null, deadline: null },
      oauth: {
        clientId: null,
        clientSecret: null,
        clientMetadataUrl: null,
        scopes: [],
        callbackPort: null,
        privateIssuer: false,
      },
      agents: { calls: "allow", cancelTasks: false },
      ...settings,
    },
    endpoint: "endpoint",
    status: { type: "idle" },
    signIn: "out",
    wantsRoots: false,
    missingRoots: [],
    problems: [],
    connectedAt: null,
    isStopped: false,
    toolsRevision: 0,
    offersRevision: 0,
    logRevision: 0,
  };
}
