// What to paste into each agent so that it reaches a server through `taskwatch proxy`.

import type { ProxyLaunch } from "../../backend";
import { shellWord } from "../../shared/text/shell";

export const CLIENTS = [
  ["claude", "Claude Code"],
  ["cursor", "Cursor"],
  ["vscode", "VS Code"],
  ["codex", "Codex"],
] as const;

export type Client = (typeof CLIENTS)[number][0];
type Snippet = { where: string; text: string; warning?: string };

type Entry = { command: string; args: string[]; env?: { TASKWATCH_HOME: string } };

/** Codex hands a server few variables, and a host that the proxy starts needs these. */
const DESKTOP_VARIABLES = [
  "DBUS_SESSION_BUS_ADDRESS",
  "DISPLAY",
  "WAYLAND_DISPLAY",
  "XAUTHORITY",
  "XDG_DATA_HOME",
  "XDG_RUNTIME_DIR",
];

export function snippetFor(
  client: Client,
  server: string,
  { command, home }: ProxyLaunch,
): Snippet {
  const args = server.startsWith("-") ? ["proxy", "--", server] : ["proxy", server];
  const entry = { command, args, env: home === null ? undefined : { TASKWATCH_HOME: home } };
  const snippet = write(client, entryName(server), entry);
  // None of the three has a way to escape a variable.
  if (client === "codex" || !snippet.text.includes("${")) return snippet;
  const warning = `This agent reads \${…} as a variable. Rename the server or folder that has it.`;
  return { ...snippet, warning };
}

function write(client: Client, name: string, entry: Entry): Snippet {
  const isWindows = !entry.command.startsWith("/");
  const json = (key: string) =>
    JSON.stringify({ [key]: { [name]: { type: "stdio", ...entry } } }, null, 2);
  switch (client) {
    case "claude":
      // The shells of Windows do not agree on quoting.
      return isWindows
        ? { where: "Add this to .mcp.json in your project.", text: json("mcpServers") }
        : { where: "Run this in your project's folder.", text: claudeCommand(name, entry) };
    case "cursor":
      return {
        where: "Add this to ~/.cursor/mcp.json, or to .cursor/mcp.json in a project.",
        text: json("mcpServers"),
      };
    case "vscode":
      return { where: "Add this to .vscode/mcp.json in your project.", text: json("servers") };
    case "codex":
      return { where: "Add this to ~/.codex/config.toml.", text: codexTable(name, entry) };
  }
}

/** Agents put an entry's name into the names of its tools, and take few characters there. */
function entryName(server: string): string {
  return server.replace(/[^\w-]+/g, "-").replace(/^-+|-+$/g, "") || "taskwatch";
}

function claudeCommand(name: string, { command, args, env }: Entry): string {
  // --env takes every word up to the next option, so it must not stand before the name.
  const variable = env ? ["--env", `TASKWATCH_HOME=${env.TASKWATCH_HOME}`] : [];
  const options = [...variable, "--transport", "stdio"];
  return ["claude", "mcp", "add", ...options, name, "--", command, ...args]
    .map(shellWord)
    .join(" ");
}

function codexTable(name: string, { command, args, env }: Entry): string {
  // TOML reads a JSON string, but for this one character.
  const text = (value: string) => JSON.stringify(value).replaceAll("\x7f", "\\u007f");
  const list = (values: string[]) => `[${values.map(text).join(", ")}]`;
  const lines = [
    `[mcp_servers.${name}]`,
    `command = ${text(command)}`,
    `args = ${list(args)}`,
    env && `env = { TASKWATCH_HOME = ${text(env.TASKWATCH_HOME)} }`,
    `env_vars = ${list(DESKTOP_VARIABLES)}`,
    "tool_timeout_sec = 3600",
  ];
  return lines.filter(Boolean).join("\n");
}
