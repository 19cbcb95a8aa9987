// The load server, from outside.

import { fileURLToPath } from "node:url";
import type { Polls } from "../load/tasks.ts";
import { env } from "./desktop.ts";
import { type Command, start, until } from "./processes.ts";

export const SERVER = fileURLToPath(new URL("../load/server.ts", import.meta.url));
export const ON_STDIO: Command = [process.execPath, "--no-warnings", SERVER];

export type HttpLoad = { url: string; pid: number; takePolls: () => Promise<Polls> };

export async function startHttpLoad(): Promise<HttpLoad> {
  const server = start([...ON_STDIO, "http"], env);
  const url = await until("the load server", () => /^(http:.*)\n/m.exec(server.output)?.[1]);
  async function takePolls() {
    const body = JSON.stringify({ id: 1, method: "tools/call", params: { name: "polls" } });
    const reply = await (await fetch(url, { method: "POST", body })).json();
    return JSON.parse(reply.result.content[0].text);
  }
  return { url, pid: server.pid, takePolls };
}

export function shareOnTime({ onTime, missed }: Polls): number {
  return onTime / (onTime + missed);
}
