// Clients of the load server that parse each frame only to learn whether it is the reply.

import { once } from "node:events";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { env } from "./desktop.ts";
import { type HttpLoad, ON_STDIO } from "./load.ts";
import { start } from "./processes.ts";

const EVENT_DATA = "data: ";

export type Discarding = (tool: string) => Promise<unknown>;

export function discardingOnStdio(): Discarding {
  const server = start(ON_STDIO, env);
  // The listener that keeps the end of its output would count as the reader's work.
  server.stdout.removeAllListeners("data");
  let replied = (_: unknown) => {};
  createInterface(server.stdout).on("line", (line) => isReply(line) && replied(line));
  return (tool) =>
    new Promise((resolve) => {
      replied = resolve;
      server.stdin.write(`${callOf(tool)}\n`);
    });
}

export function discardingOnHttp({ url }: HttpLoad): Discarding {
  return async (tool) => {
    const [response] = await once(request(url, { method: "POST" }).end(callOf(tool)), "response");
    const lines = createInterface(response);
    lines.on(
      "line",
      (line) => line.startsWith(EVENT_DATA) && isReply(line.slice(EVENT_DATA.length)),
    );
    await once(lines, "close");
  };
}

function callOf(name: string): string {
  const params = { name, _meta: { progressToken: 1 } };
  return JSON.stringify({ id: 1, method: "tools/call", params });
}

function isReply(frame: string): boolean {
  return "id" in JSON.parse(frame);
}
