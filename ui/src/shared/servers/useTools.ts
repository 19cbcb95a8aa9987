// A server's tools, read again when it says that they changed or when its settings do.

import { useQuery } from "@tanstack/react-query";
import { execute, type KnownTool, type ServerId, type ServerView } from "../../backend";
import { findServer } from "../../state/engineState";

export function useTools(server: ServerId, enabled = true) {
  return useQuery({
    queryKey: ["tools", server],
    queryFn: () => execute({ type: "listTools", server }),
    enabled,
    meta: { revision: (engine) => toolsRevision(findServer(engine, server)) },
  });
}

function toolsRevision(server: ServerView | undefined): string | undefined {
  if (!server) return undefined;
  const { transport, envFile, project, protocol } = server.settings;
  const isSignedIn = server.signIn === "in";
  return JSON.stringify([server.toolsRevision, transport, envFile, project, protocol, isSignedIn]);
}

/** Gives the tools that any server has ever listed. Asking for them starts no server. */
export function useKnownTools(): KnownTool[] {
  const { data } = useQuery({
    queryKey: ["knownTools"],
    queryFn: () => execute({ type: "listKnownTools" }),
  });
  return data ?? [];
}

/** Those that match by name come first. */
export function searchTools<Tool extends Omit<KnownTool, "server">>(
  tools: Tool[],
  search: string,
): Tool[] {
  const wanted = search.trim().toLowerCase();
  const has = (text: string | null) => text?.toLowerCase().includes(wanted) ?? false;
  const byName = tools.filter((tool) => has(tool.name));
  const byRest = tools.filter(
    (tool) => !has(tool.name) && (has(tool.title) || has(tool.description)),
  );
  return [...byName, ...byRest];
}
