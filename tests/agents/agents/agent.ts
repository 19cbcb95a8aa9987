// What the scenarios need to know of one coding agent.

import { join } from "node:path";
import type { Api, Arguments, ToolName } from "../models/api.ts";

export type Command = [program: string, ...args: string[]];
export type Variables = Record<string, string>;

/** `notes` and `deploy` are on stdio, and `issue-tracker` is on HTTP. */
export const SERVERS = ["notes", "deploy", "issue-tracker"] as const;
export type ServerName = (typeof SERVERS)[number];

export const MADE_UP_KEY = "made-up-key-for-a-scripted-model";

/** What an agent's settings have to name. */
export interface Setup {
  modelUrl: string;
  folders: string[];
  notes: { command: string; args: string[] };
  /** Reads `REGION` and `API_TOKEN`. */
  deploy: { command: string; args: string[] };
  /** Reads a bearer token. */
  trackerUrl: string;
}

/** What the servers need, and only the agent's environment has. */
export interface Values {
  region: string;
  deployToken: string;
  trackerToken: string;
}

export interface Agent {
  /** As `taskwatch connect` takes it. */
  name: string;
  /** As the agent names itself to a server. */
  client: string;
  api: Api;
  /** The text of its settings, by their path in the home folder. */
  files(setup: Setup): Record<string, string>;
  /** A JSON file of those, with `mcpServers`, that the agent rewrites whenever it runs. */
  rewrittenFile?: string;
  variables(modelUrl: string, values: Values): Variables;
  command(prompt: string): Command;
  /** Options that skip its own prompt, for a run without Taskwatch. */
  optionsToAllowCalls: string[];
  toolName(server: ServerName, tool: string): ToolName;
  /** A harmless built-in call, for an agent that starts its turn before its servers are up. */
  idleCall?: ToolName & { arguments: Arguments };
}

export function installed(path: string): string {
  return join(import.meta.dirname, "../node_modules", path);
}

export function prettyJson(value: object): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
