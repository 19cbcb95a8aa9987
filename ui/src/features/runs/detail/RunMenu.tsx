// The rarer things to do with a run.

import { Bookmark, Download, SquareTerminal, Trash2 } from "lucide-react";
import { type Call, execute, proxyLaunch, type RunDetail } from "../../../backend";
import type { Action } from "../../../shared/hooks/useAction";
import { save } from "../../../shared/results/save";
import { shortId } from "../../../shared/text/text";
import { copy } from "../../../state/clipboard";
import { useServer } from "../../../state/engine";
import { openDialog } from "../../../state/navigation";
import { notify } from "../../../state/notices";
import { commandLine } from "./commandLine";
import { Menu, type MenuItem } from "./Menu";

export function RunMenu({ detail, action }: { detail: RunDetail; action: Action }) {
  const { summary, call, options } = detail;
  const run = summary.id;
  const server = useServer(summary.serverId)?.settings.name;

  async function copyCommandLine(server: string, call: Call) {
    const { home } = await proxyLaunch();
    const { line, variables } = commandLine({ server, call, options, home });
    await copy(line, "command line");
    if (variables.length > 0) {
      notify(`It holds no secret: set ${variables.join(" and ")} where Taskwatch is started.`);
    }
  }

  async function exportRun() {
    const text = await execute({ type: "exportRun", run });
    await save(`${summary.tool ?? "run"}-${shortId(run)}.json`, { type: "text", text });
  }

  const items: MenuItem[] = [];
  if (server && call && summary.actions.includes("saveCall")) {
    items.push(
      { icon: Bookmark, title: "Save call…", act: () => openDialog({ type: "saveCall", run }) },
      {
        icon: SquareTerminal,
        title: "Copy as command line",
        act: () => action.perform(() => copyCommandLine(server, call)),
      },
    );
  }
  items.push({ icon: Download, title: "Export as JSON…", act: () => action.perform(exportRun) });
  if (summary.actions.includes("delete")) {
    items.push({
      icon: Trash2,
      title: "Delete…",
      act: () => openDialog({ type: "deleteRun", run }),
    });
  }
  return <Menu label="More actions" items={items} />;
}
