// The built app, in its real window, with a data folder of its own.

import { readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { DatabaseSync } from "node:sqlite";
import type { Command, NewRun, Reply } from "../../ui/src/backend/bindings.ts";
import { doneText, type ToolName } from "../load/tools.ts";
import { env, newFolder } from "./desktop.ts";
import { type HttpLoad, ON_STDIO, SERVER } from "./load.ts";
import { Page } from "./page.ts";
import { painted, timeCall } from "./probes.ts";
import { commandLine, complete, scoped, start, until } from "./processes.ts";

export const BUILD = resolve(process.env.CARGO_TARGET_DIR ?? "target");
/** `scripts/bench --debug` sets it. The baselines stay the release build's. */
const PROFILE = process.env.TASKWATCH_BENCH_PROFILE ?? "release";
export const BINARY = join(BUILD, PROFILE, "taskwatch");
export const BARE_WINDOW = join(BUILD, "release/bare-window");

const STARTED_AT_ONCE = 100;

type Replies = { [R in Reply as R["type"]]: Required<R>["value"] };

declare global {
  const __TAURI_INTERNALS__: {
    invoke(name: "execute", args: { command: Command }): Promise<Reply>;
  };
}

export function envOf(folder: string): NodeJS.ProcessEnv {
  return { ...env, TASKWATCH_HOME: folder };
}

/** A host with no window. */
export async function startHost(folder: string): Promise<number> {
  const host = start([BINARY, "--json", "serve"], envOf(folder));
  await until("the host", () => host.output.includes("dataDir"));
  return host.pid;
}

/** A new data folder that has the load server as `load`: this one, or else one on stdio. */
export async function folderWith(load?: HttpLoad): Promise<string> {
  const folder = newFolder();
  const address = load ? ["--url", load.url] : ["--", ...ON_STDIO];
  await scoped(async () => {
    await startHost(folder);
    await complete([BINARY, "server", "add", "load", ...address], envOf(folder));
  });
  return folder;
}

export class Taskwatch {
  readonly page: Page;
  readonly folder: string;
  #calls = 0;

  private constructor(page: Page, folder: string) {
    this.page = page;
    this.folder = folder;
  }

  /** It opens on all runs. */
  static async open(folder: string): Promise<Taskwatch> {
    const page = await Page.inWebKit(BINARY, envOf(folder));
    await until("the page", () => page.run(() => !!document.querySelector(".sidebar")));
    await page.click("button", "All runs");
    return new Taskwatch(page, folder);
  }

  /** Without its stdio server. */
  processes(): number[] {
    return this.page.processes().filter((id) => !commandLine(id).includes(SERVER));
  }

  /** Gives the engine a command as the page does. */
  async execute<C extends Command>(command: C): Promise<Replies[C["type"]]> {
    const invoke = (command: Command) => __TAURI_INTERNALS__.invoke("execute", { command });
    return (await this.page.run(invoke, command)).value as Replies[C["type"]];
  }

  /** Starts a run for each set of arguments, and gives their ids. */
  async startRuns(tool: ToolName, argumentSets: object[]): Promise<string[]> {
    const runs = await this.prepareRuns(tool, argumentSets);
    const startAll = async (runs: NewRun[]) => {
      const commands = runs.map((run) => ({ command: { type: "startRun", run } as const }));
      await Promise.all(commands.map((it) => __TAURI_INTERNALS__.invoke("execute", it)));
    };
    for (let done = 0; done < runs.length; done += STARTED_AT_ONCE) {
      await this.page.run(startAll, runs.slice(done, done + STARTED_AT_ONCE));
    }
    return runs.map((run) => run.id);
  }

  async prepareRuns(tool: ToolName, argumentSets: object[]): Promise<NewRun[]> {
    const server = await this.execute({ type: "findServer", name: "load" });
    return argumentSets.map((args) => ({
      id: crypto.randomUUID(),
      server: server.id,
      tool,
      arguments: JSON.stringify(args),
      options: { headers: [], limits: { timeout: null, deadline: null }, context: null },
      task: "prefer",
      taskTtl: null,
      again: null,
    }));
  }

  /** Starts tasks, opens the page of the first in the list, and waits until the server has all. */
  async followTasks(load: HttpLoad, count: number, interval: number) {
    await this.startRuns("task", Array(count).fill({ interval }));
    await until("the tasks", async () => (await load.takePolls()).tasks === count, 200);
    await this.openFirstRun();
  }

  async openFirstRun() {
    await this.page.run(async () => {
      // While runs are still arriving, a row may be gone by the next frame.
      await painted(() => {
        const row = document.querySelector<HTMLElement>(".run-row");
        row?.click();
        return !!row;
      });
      await painted(() => !!document.querySelector(".detail [role=tabpanel]"));
    });
  }

  /** Calls a tool from New run, as a person does, which opens the run's page. */
  async timeCall(tool: ToolName) {
    await this.page.click("button", "New run");
    await this.page.click("dialog :is(button, [role=option])", tool);
    this.#calls += 1;
    return this.page.run(timeCall, "Start run", ".result-block", doneText(this.#calls));
  }

  /** `rows` is a table, and perhaps a condition. */
  count(rows: string): number {
    return this.number(`count(*) FROM ${rows}`);
  }

  /** `query` is what follows SELECT. */
  number(query: string): number {
    const database = new DatabaseSync(join(this.folder, "taskwatch.db"), { readOnly: true });
    const row = database.prepare(`SELECT ${query}`).get() ?? {};
    database.close();
    return Number(Object.values(row)[0]);
  }

  /** The bytes in the data folder, with the write-ahead log and the host's own logs. */
  disk(): number {
    const files = readdirSync(this.folder, { recursive: true, encoding: "utf8" });
    const size = (file: string) =>
      statSync(join(this.folder, file), { throwIfNoEntry: false })?.size;
    return files.reduce((sum, file) => sum + (size(file) ?? 0), 0);
  }
}
