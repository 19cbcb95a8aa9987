// The agents' settings, which are files of other programs and so are read when they are shown.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type AgentSetup, execute } from "../backend";
import { queryClient } from "./queries";

const KEY = "agentSetups";

export function useAgentSetups(project: string | null = null) {
  return useQuery({
    queryKey: [KEY, "all", project],
    queryFn: () => execute({ type: "listAgentSetups", project, environment: null }),
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: true,
    meta: { revision: (engine) => engine.library },
  });
}

/** The connected agents that start the proxy for a server. */
export function useServerUsers(server: string): AgentSetup[] {
  const { data = [] } = useQuery({
    queryKey: [KEY, "of", server],
    queryFn: () => execute({ type: "listServerUsers", server }),
    meta: { revision: (engine) => engine.library },
  });
  return data;
}

export function readAgentSetupsAgain() {
  return queryClient.invalidateQueries({ queryKey: [KEY] });
}
