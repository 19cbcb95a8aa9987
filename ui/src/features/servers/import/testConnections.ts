// Connects to servers that were just added, and says which of them do not work.

import { execute, type ServerId } from "../../../backend";
import { clip, counted } from "../../../shared/text/text";
import { useEngine } from "../../../state/engine";
import { findServer } from "../../../state/engineState";
import { notify } from "../../../state/notices";

/** Tests the servers one at a time, since each may first download its package. */
export async function testConnections(servers: ServerId[]) {
  const failed: string[] = [];
  const nameOf = (id: ServerId) => findServer(useEngine.getState(), id)?.settings.name ?? "";
  for (const server of servers) {
    await execute({ type: "listTools", server }).catch(() => failed.push(nameOf(server)));
  }
  if (servers.length === 0) return;
  const tested = `Tested ${counted(servers.length, "connection")}.`;
  const why = `Not working: ${clip(failed.join(", "), 300)}. A server's page says why.`;
  notify(`${tested} ${failed.length === 0 ? "None failed." : why}`);
}
