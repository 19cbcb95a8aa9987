// What the person is looking at: a view, a run in it, and perhaps a dialog.

import { create } from "zustand";
import type {
  AgentSetup,
  HandedOff,
  Period,
  RunDetail,
  RunFilter,
  RunId,
  RunState,
  RunSummary,
  SavedCall,
  ServerId,
  ServerView,
} from "../backend";
import { rememberRuns, useEngine } from "./engine";

export type View =
  | { type: "overview" | "needsYou" | "active" | "wrong" | "all" | "rules" | "agents" }
  | { type: "server"; server: ServerId };

/** To the engine a tool error is a completed run, but a person looks for it apart. */
export type StateChoice = RunState | "tool_error";

/** What the person has narrowed a view to. */
export type Filters = {
  search?: string;
  /** The list is absent rather than empty, so that it does not count as a filter. */
  states?: StateChoice[];
  server?: ServerId;
  tool?: string | null;
  period?: Period;
  byPerson?: boolean;
  client?: string | null;
  folder?: string | null;
  traceId?: string | null;
};

/** `risk` says why the person should look before it starts. */
export type RunToRepeat = RunDetail & { risk: string | null };

export type OpenDialog =
  | { type: "newRun"; server?: ServerId; tool?: string; again?: RunToRepeat }
  | { type: "server"; server?: ServerView }
  | { type: "import" }
  | { type: "agentChange"; setup: AgentSetup; undoes: boolean }
  | { type: "policy"; server?: ServerId }
  | { type: "removeServer"; server: ServerView }
  | { type: "busyServer"; server: ServerView; how: "restartServer" | "stopServer"; why: string }
  | { type: "attach"; server: ServerView }
  | { type: "resume" }
  | { type: "settings"; tab?: "Notifications" }
  | { type: "endRun"; how: "cancelRun" | "stopWaiting"; run: RunSummary }
  | { type: "palette" }
  | { type: "shortcuts" }
  | { type: "saveCall"; run: RunId }
  | { type: "removeSavedCall"; call: SavedCall }
  | { type: "deleteRun"; run: RunId }
  | { type: "deleteRuns"; filter: RunFilter }
  | { type: "endRuns"; how: "cancel" | "delete"; runs: RunId[] }
  | { type: "handedOff"; file: string; handedOff: HandedOff };

type Navigation = {
  view: View;
  filters: Filters;
  run: RunId | null;
  /** Two or more runs that are selected together, or none. `run` is then the one that was clicked last. */
  several: readonly RunSummary[];
  dialog: OpenDialog | null;
};

const NONE: readonly RunSummary[] = [];

export const useNavigation = create<Navigation>(() => ({
  view: { type: "overview" },
  filters: {},
  run: null,
  several: NONE,
  dialog: null,
}));

/** Such a view takes the place of the list and the run. */
export function isPage(view: View): boolean {
  return view.type === "overview" || view.type === "rules" || view.type === "agents";
}

/** A view opens unfiltered, so that it lists what its count says. A server's opens on its page. */
export function showView(view: View) {
  const hidesRun = view.type === "server" || isPage(view);
  useNavigation.setState(({ run }) => ({
    view,
    filters: {},
    run: hidesRun ? null : run,
    several: NONE,
  }));
}

export function showRuns(filters: Filters, type: "all" | "wrong" = "all") {
  useNavigation.setState({ view: { type }, filters, several: NONE });
}

export function narrow(part: Filters) {
  useNavigation.setState(({ filters }) => ({ filters: { ...filters, ...part }, several: NONE }));
}

export function clearFilters() {
  useNavigation.setState({ filters: {}, several: NONE });
}

export function selectRun(run: RunId) {
  useNavigation.setState(({ view }) => ({
    view: isPage(view) ? { type: "all" } : view,
    run,
    several: NONE,
  }));
}

export function selectRuns(runs: RunSummary[], last: RunId | null = null) {
  const [only, another] = runs;
  useNavigation.setState(
    another ? { run: last, several: runs } : { run: only?.id ?? null, several: NONE },
  );
}

export function leaveRun(left: RunId) {
  useNavigation.setState(({ run }) => ({ run: run === left ? null : run }));
}

/** Closes the dialog that started a run, and shows the run in a view that lists it. */
export function showStartedRun(run: RunSummary) {
  rememberRuns([run]);
  useNavigation.setState(({ view }) => ({
    view: view.type === "server" && view.server === run.serverId ? view : { type: "all" },
    filters: {},
    run: run.id,
    several: NONE,
    dialog: null,
  }));
}

export function openDialog(dialog: OpenDialog) {
  useNavigation.setState({ dialog });
}

/** Gives the action of a menu or palette entry that opens this dialog. */
export function opens(dialog: OpenDialog): () => void {
  return () => openDialog(dialog);
}

export function closeDialog() {
  useNavigation.setState({ dialog: null });
}

/** With no server yet, the first step towards a run is to add one. */
export function openNewRun() {
  const { view, filters } = useNavigation.getState();
  const server = view.type === "server" ? view.server : filters.server;
  const hasServers = useEngine.getState().servers.length > 0;
  openDialog(hasServers ? { type: "newRun", server } : { type: "server" });
}
