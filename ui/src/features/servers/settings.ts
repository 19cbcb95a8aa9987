// A server's settings as they are typed, and as the engine takes them.

import type {
  AgentSettings,
  OnAmbiguous,
  ProtocolChoice,
  ServerSettings,
  Setting,
  Transport,
} from "../../backend";
import { execute } from "../../backend";
import { filledIn, type LimitsDraft, startLimits, toLimits } from "../../shared/options/options";
import { shellWord } from "../../shared/text/shell";
import { type OAuthDraft, startOAuth, toOAuth } from "./oauth";

/** It holds the fields of every kind, so that switching between kinds loses nothing. */
export type SettingsDraft = LimitsDraft & {
  name: string;
  kind: Transport["type"];
  commandLine: string;
  env: Setting[];
  cwd: string;
  envFile: string;
  project: string;
  url: string;
  headers: Setting[];
  roots: string[];
  watch: string[];
  tenant: string;
  protocol: ProtocolChoice;
  onAmbiguous: OnAmbiguous;
  oauth: OAuthDraft;
  /** Set on the server's page, and only carried along here. */
  agents: AgentSettings;
};

export function startSettings(settings?: ServerSettings): SettingsDraft {
  const transport = settings?.transport;
  const stdio = transport?.type === "stdio" ? transport : undefined;
  const http = transport?.type === "http" ? transport : undefined;
  return {
    ...startLimits(settings?.limits),
    name: settings?.name ?? "",
    kind: transport?.type ?? "stdio",
    commandLine: stdio ? addressOf(stdio) : "",
    env: stdio?.env ?? [],
    cwd: stdio?.cwd ?? "",
    envFile: settings?.envFile ?? "",
    project: settings?.project ?? "",
    url: http?.url ?? "",
    headers: http?.headers ?? [],
    roots: settings?.roots ?? [],
    watch: settings?.watch ?? [],
    tenant: settings?.tenant ?? "",
    protocol: settings?.protocol ?? "auto",
    onAmbiguous: settings?.onAmbiguous ?? "refuse",
    oauth: startOAuth(settings?.oauth),
    agents: settings?.agents ?? { calls: "allow", cancelTasks: false },
  };
}

export async function toSettings(draft: SettingsDraft): Promise<ServerSettings> {
  return {
    name: draft.name.trim() || (draft.kind === "sample" ? "sample" : ""),
    transport: await toTransport(draft),
    envFile: (draft.kind === "stdio" && draft.envFile.trim()) || null,
    project: draft.project.trim() || null,
    roots: draft.roots,
    watch: draft.kind === "stdio" ? draft.watch.filter((path) => path.trim()) : [],
    tenant: draft.tenant.trim() || null,
    protocol: draft.protocol,
    onAmbiguous: draft.onAmbiguous,
    limits: await toLimits(draft),
    oauth: toOAuth(draft.oauth),
    agents: draft.agents,
  };
}

export function addressOf(transport: Transport): string {
  if (transport.type === "stdio")
    return [transport.command, ...transport.args].map(shellWord).join(" ");
  return transport.type === "http" ? transport.url : "Built into Taskwatch";
}

async function toTransport(draft: SettingsDraft): Promise<Transport> {
  switch (draft.kind) {
    case "sample":
      return { type: "sample" };
    case "http":
      return { type: "http", url: draft.url.trim(), headers: filledIn(draft.headers) };
    case "stdio": {
      const [command = "", ...args] = await execute({
        type: "splitCommand",
        line: draft.commandLine,
      });
      const cwd = draft.cwd.trim() || null;
      return { type: "stdio", command, args, env: filledIn(draft.env), cwd };
    }
  }
}
