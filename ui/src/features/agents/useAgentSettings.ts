// Changes what agents may do with a server. The page shows only what has been saved.

import { useRef, useState } from "react";
import { type AgentSettings, execute, type Failure, type ServerId, toFailure } from "../../backend";
import { editServer } from "../../state/servers";

export function useAgentSettings(server: ServerId) {
  const [error, setError] = useState<Failure>();
  const latest = useRef(Promise.resolve());

  /** Changes are saved in turn on the engine's copy, so that a quick second one keeps the first. */
  function change(part: Partial<AgentSettings>) {
    setError(undefined);
    latest.current = latest.current
      .then(() => save(server, part))
      .catch((thrown) => setError(toFailure(thrown)));
  }

  return { error, change };
}

async function save(id: ServerId, part: Partial<AgentSettings>) {
  const servers = await execute({ type: "listServers" });
  const server = servers.find((it) => it.id === id);
  if (!server) throw new Error("This server has been removed.");
  const { agents } = server.settings;
  await editServer(server, { agents: { ...agents, ...part } });
}
