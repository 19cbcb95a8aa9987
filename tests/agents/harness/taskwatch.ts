// The built command line, on a data folder of its own.

import { execFile } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import type { Variables } from "../agents/agent.ts";
import type { Arguments } from "../models/api.ts";
import { LONGEST_WAIT, until } from "./waiting.ts";

const BINARY = resolve(process.env.CARGO_TARGET_DIR ?? "target", "debug/taskwatch");

type AgentMark = { client: string; folder: string };
export type Run = { server: string; arguments: Arguments; state: string; agent: AgentMark };
export type HeldCall = {
  id: string;
  server: string;
  request: { name: string; arguments: Arguments };
  agent: AgentMark;
};

export class Taskwatch {
  readonly #dataFolder: string;
  readonly #env: Variables;

  constructor(dataFolder: string, env: Variables) {
    this.#dataFolder = dataFolder;
    this.#env = { ...env, TASKWATCH_HOME: dataFolder };
  }

  /** Gives what it printed, and throws unless it exits with 0. */
  async command(...args: string[]): Promise<string> {
    const options = { env: this.#env, cwd: this.#env.HOME, timeout: LONGEST_WAIT };
    return (await promisify(execFile)(BINARY, args, options)).stdout;
  }

  /** Oldest first. */
  async runs(): Promise<Run[]> {
    return JSON.parse(await this.command("list", "--json")).reverse();
  }

  heldCalls(count: number): Promise<HeldCall[]> {
    return until(`the inbox to hold ${count}`, async () => {
      const inbox: HeldCall[] = JSON.parse(await this.command("inbox", "--json"));
      return inbox.length >= count && inbox;
    });
  }

  async heldCall(): Promise<HeldCall> {
    const [call, ...others] = await this.heldCalls(1);
    if (!call || others.length) throw new Error("More than one call is held.");
    return call;
  }

  /** The process that has this data folder locked. Asking a command would start one. */
  hostPid(): number | undefined {
    const { ino } = statSync(join(this.#dataFolder, "host.lock"));
    const lock = new RegExp(`WRITE +(\\d+) +\\w+:\\w+:${ino} `);
    const pid = lock.exec(readFileSync("/proc/locks", "utf8"))?.[1];
    return pid === undefined ? undefined : Number(pid);
  }
}
