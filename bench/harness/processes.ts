// Starts and ends processes, and reads what they and their children use from /proc.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const TICKS_PER_SECOND = 100;
const LONGEST_WAIT = 60_000;

export type Process = ChildProcessWithoutNullStreams & { pid: number; output: string };
export type Command = [program: string, ...args: string[]];

const started: Process[] = [];
process.on("exit", () => started.forEach(kill));

/** It runs until the innermost `scoped` ends. The end of what it prints is kept as `output`. */
export function start([program, ...args]: Command, env: NodeJS.ProcessEnv): Process {
  const child = spawn(program, args, { env, cwd: env.HOME, detached: true });
  if (child.pid === undefined) throw new Error(`${program} did not start.`);
  const kept = Object.assign(child, { pid: child.pid, output: "" });
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (text) => {
      kept.output = `${kept.output}${text}`.slice(-4000);
    });
  }
  started.push(kept);
  return kept;
}

/** Runs a command to its end, and gives what it printed. */
export async function complete(command: Command, env: NodeJS.ProcessEnv): Promise<string> {
  const child = start(command, env);
  const [status] = await once(child, "close", { signal: AbortSignal.timeout(LONGEST_WAIT) });
  if (status !== 0) throw new Error(`${command.join(" ")} failed: ${child.output}`);
  return child.output;
}

/** Ends every process that `work` started, and waits until they have gone. */
export async function scoped<T>(work: () => Promise<T>): Promise<T> {
  const outer = started.length;
  try {
    return await work();
  } finally {
    const ids = started.splice(outer).reverse().flatMap(kill);
    await until("the processes to end", () => ids.every((id) => !stat(id)));
  }
}

/** Polls until the check gives something truthy. One that throws is tried again. */
export async function until<T>(what: string, check: () => T | Promise<T>, pause = 20) {
  let cause: unknown;
  for (const since = Date.now(); Date.now() - since < LONGEST_WAIT; await sleep(pause)) {
    try {
      const value = await check();
      if (value) return value;
    } catch (thrown) {
      cause = thrown;
    }
  }
  throw new Error(`Waited a minute for ${what}.`, { cause });
}

/** A process and all its descendants, parents first. */
export function family(root: number): number[] {
  const all = readdirSync("/proc").map(Number).filter(Boolean);
  const parents = new Map(all.map((id) => [id, stat(id)?.parent]));
  const found = [root];
  for (const parent of found) found.push(...all.filter((id) => parents.get(id) === parent));
  return found;
}

export function commandLine(id: number): string[] {
  return read(id, "cmdline").split("\0");
}

/** In bytes. */
export function pss(ids: number[], part: "Pss" | "Pss_Anon" = "Pss"): number {
  const line = new RegExp(`^${part}: +(\\d+)`, "m");
  const kibibytes = (id: number) => Number(line.exec(read(id, "smaps_rollup"))?.[1] ?? 0);
  return 1024 * ids.reduce((sum, id) => sum + kibibytes(id), 0);
}

/** In bytes, with shared pages counted whole. */
export function rss(id: number): number {
  const kibibytes = /^Rss: +(\d+)/m.exec(read(id, "smaps_rollup"))?.[1];
  if (!kibibytes) throw new Error(`Process ${id} has ended.`);
  return 1024 * Number(kibibytes);
}

/** The user and system time that they have used, in milliseconds. */
export function cpuTime(ids: number[]): number {
  return (1000 * ids.reduce((sum, id) => sum + (stat(id)?.ticks ?? 0), 0)) / TICKS_PER_SECOND;
}

/** Starts a meter, which gives the share of one core that they have used since. */
export function meterCpu(ids: number[]): () => number {
  const [before, since] = [cpuTime(ids), performance.now()];
  return () => (cpuTime(ids) - before) / (performance.now() - since);
}

function kill(child: Process): number[] {
  // The id of one that has been reaped may be another process's by now.
  if (child.exitCode !== null || child.signalCode !== null) return [];
  const ids = family(child.pid);
  // Only an X server that is asked to end removes its socket from /tmp.
  const signal = child.spawnfile === "Xvfb" ? "SIGTERM" : "SIGKILL";
  for (const id of ids) {
    try {
      process.kill(id, signal);
    } catch {
      // It ended with its parent.
    }
  }
  return ids;
}

/** Of a living process. The fields are those of proc_pid_stat(5). */
function stat(id: number) {
  const text = read(id, "stat");
  const fields = text.slice(text.lastIndexOf(")") + 2).split(" ");
  // Its files and locks are held until the last thread has gone.
  if (!text || (fields[0] === "Z" && Number(fields[17]) <= 1)) return undefined;
  return { parent: Number(fields[1]), ticks: Number(fields[11]) + Number(fields[12]) };
}

function read(id: number, file: string): string {
  try {
    return readFileSync(`/proc/${id}/${file}`, "utf8");
  } catch {
    return "";
  }
}
