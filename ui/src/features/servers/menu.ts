// The menus of a server.

import { FileInput, Link, Pencil, Play, RotateCw, Square, Trash2 } from "lucide-react";
import type { MouseEvent } from "react";
import type { ServerView } from "../../backend";
import { type MenuItem, openContextMenu } from "../../shared/components/contextMenu";
import { hasProcess, restartOrStop } from "../../shared/servers/restart";
import { openDialog } from "../../state/navigation";

export function openServerMenu(event: MouseEvent, server: ServerView) {
  event.preventDefault();
  openContextMenu(event, "Server", [
    { icon: Play, title: "New run…", act: () => openDialog({ type: "newRun", server: server.id }) },
    { icon: Pencil, title: "Edit…", act: () => openDialog({ type: "server", server }) },
    ...(hasProcess(server)
      ? [{ icon: RotateCw, title: "Restart", act: () => restartOrStop(server, "restartServer") }]
      : []),
    ...moreServerActions(server),
    { icon: Trash2, title: "Remove…", act: () => openDialog({ type: "removeServer", server }) },
  ]);
}

/** Gives the actions for which a server's page has no button. */
export function moreServerActions(server: ServerView): MenuItem[] {
  const stop = { icon: Square, title: "Stop", act: () => restartOrStop(server, "stopServer") };
  return [
    ...(hasProcess(server) ? [stop] : []),
    { icon: Link, title: "Attach a task…", act: () => openDialog({ type: "attach", server }) },
    { icon: FileInput, title: "Resume from file…", act: () => openDialog({ type: "resume" }) },
  ];
}
