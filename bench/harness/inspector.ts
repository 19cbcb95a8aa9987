// The MCP Inspector's web client in Chromium, on the same display and under the same load.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { doneText, type ToolName } from "../load/tools.ts";
import { env, newFolder } from "./desktop.ts";
import { type HttpLoad, ON_STDIO } from "./load.ts";
import { freePort, Page } from "./page.ts";
import { named, timeCall } from "./probes.ts";
import { type Command, family, scoped, start, until } from "./processes.ts";
import { timed } from "./samples.ts";
import type { Capped, Options } from "./table.ts";

const path = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));

export const INSPECTOR: Command = [
  process.execPath,
  ...["-r", path("../../tests/servers/loopback.cjs"), path("../node_modules/.bin/mcp-inspector")],
];
/** For any one step in its page. */
const CAP = 30_000;
const CONNECT = 'Connect or disconnect "load"';

export function inspectorEnv(): NodeJS.ProcessEnv {
  const quiet = { MCP_AUTO_OPEN_ENABLED: "false", MCP_INSPECTOR_SECRET_STORE: "memory" };
  return { ...env, ...quiet, HOME: newFolder(), HOST: "127.0.0.1" };
}

/** Gives nothing if the Inspector is left out. Without `load`, its server is on stdio. */
export async function withInspector<T>(
  options: Options,
  load: HttpLoad | undefined,
  work: (inspector: Inspector) => Promise<T>,
): Promise<T | Capped | undefined> {
  if (!options.inspector) return undefined;
  return scoped(async () => {
    const inspector = new Inspector(await Page.inChromium(env), load);
    return work(inspector).catch((error) => {
      if (error.name === "TimeoutError") return { cappedAt: CAP };
      throw error;
    });
  });
}

/** One figure of several that were taken together. */
export function part<T extends object>(taken: T | Capped | undefined, pick: (it: T) => number) {
  return taken === undefined || "cappedAt" in taken ? taken : pick(taken);
}

class Inspector {
  readonly page: Page;
  #server: object;
  #backend: number | undefined;

  constructor(page: Page, load: HttpLoad | undefined) {
    const [command, ...args] = ON_STDIO;
    this.#server = load ? { type: "streamable-http", url: load.url } : { command, args };
    this.page = page;
    page.longestWait = CAP;
  }

  /** Gives the time until its list of servers is painted, in the browser that is already open. */
  async launch(): Promise<number> {
    const own = inspectorEnv();
    for (const name of ["CLIENT_PORT", "MCP_SANDBOX_PORT", "MCP_APP_ORIGIN_PORT"]) {
      own[name] = String(await freePort());
    }
    const config = join(newFolder(), "servers.json");
    writeFileSync(config, JSON.stringify({ mcpServers: { load: this.#server } }));
    return timed(async () => {
      const backend = start([...INSPECTOR, "--web", "--config", config], own);
      this.#backend = backend.pid;
      const address = () => /http:\/\/127\.0\.0\.1:\d+\S+TOKEN=\w+/.exec(backend.output)?.[0];
      await this.page.visit(await until("the Inspector", address));
      await this.page.run(async (name) => void (await named("input", name)), CONNECT);
    });
  }

  /** Leaves it on its list of tools. */
  async connect() {
    await this.launch();
    await this.page.click("input", CONNECT);
    await this.page.click("label", "Tools");
  }

  processes(): number[] {
    return [...this.page.processes(), ...(this.#backend ? family(this.#backend) : [])];
  }

  async followTasks(load: HttpLoad, count: number) {
    for (let started = 1; started <= count; started += 1) {
      // Its button stays busy until another tool has been chosen.
      for (const name of ["echo", "task", "Execute Tool"]) await this.page.click("button", name);
      await until("its task", async () => (await load.takePolls()).tasks === started, 200);
    }
  }

  /** Of its first call. */
  async timeCall(tool: ToolName) {
    await this.page.click("button", tool);
    return this.page.run(timeCall, "Execute Tool", "body", doneText(1));
  }
}
