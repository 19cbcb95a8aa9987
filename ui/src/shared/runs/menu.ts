// The menus of a run. Whatever ends or deletes it leads to a dialog first.

import {
  Ban,
  Bookmark,
  CirclePause,
  ClipboardCopy,
  Download,
  Pencil,
  RotateCcw,
  SquareTerminal,
  Trash2,
} from "lucide-react";
import type { MouseEvent } from "react";
import { execute, proxyLaunch, type RunAction, type RunSummary } from "../../backend";
import { copy } from "../../state/clipboard";
import { useEngine } from "../../state/engine";
import { findServer } from "../../state/engineState";
import { opens } from "../../state/navigation";
import { notify } from "../../state/notices";
import { questionOf, showInput } from "../../state/questions";
import { type MenuItem, openContextMenu } from "../components/contextMenu";
import { PLATFORM } from "../platform/platform";
import { save } from "../results/save";
import { shortId } from "../text/text";
import { offers } from "./actions";
import { editAndRun, runAgain } from "./again";
import { commandLine } from "./commandLine";

export function openRunMenu(point: Pick<MouseEvent, "clientX" | "clientY">, run: RunSummary) {
  const question = questionOf(run.id);
  const usual = [
    question && { icon: CirclePause, title: "Review", act: () => showInput(question.id) },
    can(run, "runAgain") && { icon: RotateCcw, title: "Run again", act: () => runAgain(run) },
    can(run, "cancel") && {
      icon: Ban,
      title: "Cancel run…",
      act: opens({ type: "endRun", how: "cancelRun", run }),
    },
  ];
  openContextMenu(point, "Run", [...usual.filter((it) => !!it), ...moreRunActions(run)]);
}

/** Gives the actions for which a run's page has no button. */
export function moreRunActions(run: RunSummary): MenuItem[] {
  const items = [
    can(run, "saveCall") && { icon: Pencil, title: "Edit and run…", act: () => editAndRun(run) },
    can(run, "saveCall") && {
      icon: Bookmark,
      title: "Save call…",
      act: opens({ type: "saveCall", run: run.id }),
    },
    can(run, "saveCall") && {
      icon: SquareTerminal,
      title: "Copy as command line",
      act: () => copyCommandLine(run),
    },
    { icon: ClipboardCopy, title: "Copy as Markdown", act: () => copyMarkdown(run) },
    { icon: Download, title: "Export as JSON…", act: () => exportRun(run) },
    can(run, "delete") && {
      icon: Trash2,
      title: "Delete…",
      act: opens({ type: "deleteRun", run: run.id }),
    },
  ];
  return items.filter((it) => !!it);
}

export function can(run: RunSummary, action: RunAction): boolean {
  return offers(run, action, findServer(useEngine.getState(), run.serverId));
}

export async function copyMarkdown(run: RunSummary) {
  await copy(await execute({ type: "exportRunAsMarkdown", run: run.id }), "run as Markdown");
}

async function copyCommandLine(run: RunSummary) {
  const { call, options } = await execute({ type: "getRun", run: run.id });
  const server = findServer(useEngine.getState(), run.serverId)?.settings.name;
  if (!call || !server) return;
  const { home } = await proxyLaunch();
  const shell = PLATFORM === "windows" ? "powerShell" : "posix";
  const { line, variables } = commandLine({ server, call, options, home }, shell);
  // Windows has several shells, and the others would read the quotes differently.
  await copy(
    line,
    shell === "powerShell" ? "command line, for PowerShell 7.3 or later" : "command line",
  );
  if (variables.length > 0) {
    notify(`It holds no secret: set ${variables.join(" and ")} where Taskwatch is started.`);
  }
}

async function exportRun(run: RunSummary) {
  const text = await execute({ type: "exportRun", run: run.id });
  await save(`${run.tool ?? "run"}-${shortId(run.id)}.json`, { type: "text", text });
}
