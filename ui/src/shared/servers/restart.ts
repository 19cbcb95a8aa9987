// Restarting and stopping a server.

import { execute, type LiveRuns, type ServerView, toFailure } from "../../backend";
import { openDialog, showView } from "../../state/navigation";
import { acknowledge } from "../../state/notices";

type How = "restartServer" | "stopServer";

export function hasProcess(server: ServerView): boolean {
  return server.settings.transport.type !== "http";
}

/** With live runs, the person is asked what becomes of them. */
export async function restartOrStop(server: ServerView, how: How, runs: LiveRuns = "refuse") {
  try {
    await execute({ type: how, server: server.id, runs });
    acknowledge(`${how === "restartServer" ? "Restarted" : "Stopped"} ${server.settings.name}`);
  } catch (thrown) {
    const { code, message } = toFailure(thrown);
    if (code === "conflict" && runs === "refuse") {
      openDialog({ type: "busyServer", server, how, why: message });
    } else if (code === "unreachable") {
      // Its page shows why it does not start.
      showView({ type: "server", server: server.id });
    } else throw thrown;
  }
}
