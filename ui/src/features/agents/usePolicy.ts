// Changes what agents may do with a server. The page shows only what has been saved.

import { useRef, useState } from "react";
import { type AgentPolicy, execute, type Failure, type ServerId, toFailure } from "../../backend";
import { editServer } from "../../state/servers";

export type Change = (policy: AgentPolicy) => Partial<AgentPolicy>;

export function usePolicy(server: ServerId) {
  const [error, setError] = useState<Failure>();
  const latest = useRef(Promise.resolve());

  /** In turn, each on the engine's own copy, so that a quick second one does not undo the first. */
  function change(how: Change) {
    setError(undefined);
    latest.current = latest.current
      .then(() => save(server, how))
      .catch((thrown) => setError(toFailure(thrown)));
  }

  return { error, change };
}

async function save(id: ServerId, how: Change) {
  const servers = await execute({ type: "listServers" });
  const server = servers.find((it) => it.id === id);
  if (!server) throw new Error("This server has been removed.");
  const { agents } = server.settings;
  await editServer(server, { agents: { ...agents, ...how(agents) } });
}
