// A server's tools, read again when it says that they changed or when its settings do.

import { useCallback } from "react";
import { execute, type ServerView, type Tool } from "../../backend";
import { useQuery } from "../hooks/useQuery";

export function useTools({ id, settings, signIn, toolsRevision }: ServerView) {
  const load = useCallback(() => execute({ type: "listTools", server: id }), [id]);
  return useQuery(
    load,
    JSON.stringify([
      toolsRevision,
      settings.transport,
      settings.envFile,
      settings.project,
      settings.protocol,
      signIn === "in",
    ]),
  );
}

/** Those that match by name come first. */
export function searchTools(tools: Tool[], search: string): Tool[] {
  const wanted = search.trim().toLowerCase();
  const has = (text: string | null) => text?.toLowerCase().includes(wanted) ?? false;
  const byName = tools.filter((tool) => has(tool.name));
  const byRest = tools.filter(
    (tool) => !has(tool.name) && (has(tool.title) || has(tool.description)),
  );
  return [...byName, ...byRest];
}
