// What can be done from anywhere, by the palette or by a shortcut. Nothing here answers a question.

import type { RunSummary } from "../../backend";
import { THEMES } from "../../features/settings/theme";
import { editAndRun, runAgain } from "../../shared/runs/again";
import { can, copyMarkdown } from "../../shared/runs/menu";
import { useEngine } from "../../state/engine";
import { setPreference } from "../../state/library";
import { isPage, openNewRun, opens, showView, useNavigation } from "../../state/navigation";
import { acknowledge } from "../../state/notices";
import { selectedRun } from "../../state/openRun";
import { questionOf, showInput } from "../../state/questions";
import { requestQuit } from "../../state/quit";
import { askForTab } from "../../state/runTab";
import { focusNextPane, focusSearch } from "../panes/focus";

export type Action = {
  name: string;
  /** The keys are written as on Linux, such as `Ctrl+K`, and `showKeys` adapts them to a Mac. */
  keys?: string;
  detail?: string;
  perform: () => unknown;
};

export const PALETTE: Action = {
  name: "Command palette",
  keys: "Ctrl+K",
  perform: opens({ type: "palette" }),
};

export const ACTIONS: Action[] = [
  { name: "New run", keys: "Ctrl+N", perform: openNewRun },
  { name: "Review a question", keys: "Ctrl+I", perform: review },
  { name: "Search runs", keys: "/", perform: search },
  { name: "Add server", perform: opens({ type: "server" }) },
  { name: "Import servers", perform: opens({ type: "import" }) },
  { name: "Resume from file", perform: opens({ type: "resume" }) },
  { name: "Settings", keys: "Ctrl+,", perform: opens({ type: "settings" }) },
  { name: "Keyboard shortcuts", keys: "?", perform: opens({ type: "shortcuts" }) },
  { name: "Quit", keys: "Ctrl+Q", perform: requestQuit },
];

export const THEME_ACTIONS: Action[] = THEMES.map(([value, title]) => ({
  name: `Theme: ${title}`,
  perform: () => setPreference({ type: "theme", value }),
}));

export const VIEWS: Action[] = [
  { name: "Overview", keys: "Ctrl+1", perform: () => showView({ type: "overview" }) },
  { name: "Needs you", keys: "Ctrl+2", perform: () => showView({ type: "needsYou" }) },
  { name: "Active", keys: "Ctrl+3", perform: () => showView({ type: "active" }) },
  { name: "Went wrong", keys: "Ctrl+4", perform: () => showView({ type: "wrong" }) },
  { name: "All runs", keys: "Ctrl+5", perform: () => showView({ type: "all" }) },
  { name: "Agents", keys: "Ctrl+6", perform: () => showView({ type: "agents" }) },
  { name: "Rules", keys: "Ctrl+7", perform: () => showView({ type: "rules" }) },
];

const RUN_AGAIN: Action = {
  name: "Run again",
  keys: "Ctrl+R",
  perform: ofOpenRun((run) =>
    can(run, "runAgain")
      ? runAgain(run)
      : acknowledge(run.outcome ? "This run cannot be repeated." : "This run has not ended."),
  ),
};

const COMPARE: Action = {
  name: "Compare with the previous run",
  keys: "Ctrl+D",
  perform: ofOpenRun((run) => askForTab({ run: run.id, tab: "Compare" })),
};

function ofOpenRun(perform: (run: RunSummary) => unknown): Action["perform"] {
  return () => {
    const isInSight = useNavigation.getState().several.length === 0;
    const run = isInSight ? selectedRun() : undefined;
    return run ? perform(run) : acknowledge("Open a run first.");
  };
}

export const RUN_SHORTCUTS = [RUN_AGAIN, COMPARE];

export const SHORTCUTS = [
  PALETTE,
  ...ACTIONS,
  ...VIEWS,
  { name: "Next pane", keys: "F6", perform: focusNextPane },
].filter((action) => action.keys);

/** Opens the question of the run in sight, or else the oldest. */
function review() {
  const { inputs } = useEngine.getState();
  const { run } = useNavigation.getState();
  const input = (run !== null && questionOf(run)) || inputs[0];
  if (input) showInput(input.id);
  else acknowledge("No question is open.");
}

function search() {
  if (!isPage(useNavigation.getState().view)) return focusSearch();
  showView({ type: "all" });
  requestAnimationFrame(focusSearch);
}

/** Gives the actions for the open run. None of them ends or deletes it without a dialog. */
export function runActions(): Action[] {
  const run = selectedRun();
  if (!run) return [];
  const actions = [
    can(run, "runAgain") && RUN_AGAIN,
    can(run, "saveCall") && { name: "Edit and run", perform: () => editAndRun(run) },
    COMPARE,
    { name: "Show its logs", perform: () => askForTab({ run: run.id, tab: "Logs" }) },
    can(run, "saveCall") && {
      name: "Save call",
      perform: opens({ type: "saveCall", run: run.id }),
    },
    { name: "Copy as Markdown", perform: () => copyMarkdown(run) },
    can(run, "delete") && {
      name: "Delete run",
      perform: opens({ type: "deleteRun", run: run.id }),
    },
    can(run, "cancel") && {
      name: "Cancel run",
      perform: opens({ type: "endRun", how: "cancelRun", run }),
    },
  ];
  return actions.filter((it) => it !== false).map((it) => ({ ...it, detail: run.tool ?? "" }));
}
