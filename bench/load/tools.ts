// The load server's tools. None needs an argument, so that any client can call it with one click.

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { prose } from "./prose.ts";
import { startTask, takePolls } from "./tasks.ts";

const RESULT_SIZE = 10_000_000;
export const FLOOD = 100_000;
const BATCH = 500;

export type Call = {
  args: { text?: string; seed?: number; count?: number; interval?: number };
  progressToken: unknown;
  /** Takes frames as JSON, and resolves when the client has room for more. */
  send: (frames: string[]) => Promise<unknown>;
  /** Resolves with the client's answer. */
  ask: (method: string, params: object) => Promise<unknown>;
};

type Tool = (call: Call) => object | Promise<object>;

let calls = 0;
let document: string | undefined;

/** How a result begins, so that a page can tell it from the one before. */
export function doneText(call: number): string {
  return `Call ${call} is done.`;
}

export const TOOLS = {
  echo: ({ args }) => done(args.text),
  task: ({ args }) => ({ task: startTask(args.interval ?? 1000) }),
  finished: () => ({ task: startTask(1000, "completed") }),
  polls: () => result(JSON.stringify(takePolls())),
  report: ({ args: { seed = 0 } }) => result(prose(seed, 8), prose(-seed, 10 + (seed % 40))),

  document() {
    document ??= Array.from({ length: 5000 }, (_, line) => `${prose(line, 12)}\n`).join("");
    return done("".padEnd(RESULT_SIZE, document));
  },

  async question({ ask }) {
    // Keeps the question clear of the update that announces its run, and off any fixed beat.
    await sleep(100 + 100 * Math.random());
    const requestedSchema = { type: "object", properties: { go: { type: "boolean" } } };
    await ask("elicitation/create", { message: `Asked at ${Date.now()}.`, requestedSchema });
    return done();
  },

  progress({ args: { count = FLOOD }, progressToken, send }) {
    const token = JSON.stringify(progressToken);
    const params = (step: number) =>
      `{"progressToken":${token},"progress":${step},"total":${count},"message":"${line(step)}"}`;
    return flood(count, (step) => notification("progress", params(step)), send);
  },

  logs({ args: { count = FLOOD }, send }) {
    const params = (step: number) => `{"level":"info","data":"${line(step)}"}`;
    return flood(count, (step) => notification("message", params(step)), send);
  },

  stderr({ args: { count = FLOOD } }) {
    return flood(count, line, async (lines) => {
      if (!process.stderr.write(`${lines.join("\n")}\n`)) await once(process.stderr, "drain");
    });
  },
} satisfies Record<string, Tool>;

export type ToolName = keyof typeof TOOLS;

async function flood(count: number, item: (step: number) => string, send: Call["send"]) {
  for (let sent = 0; sent < count; sent += BATCH) {
    const length = Math.min(BATCH, count - sent);
    await send(Array.from({ length }, (_, index) => item(sent + index + 1)));
  }
  return done();
}

function line(step: number): string {
  return `Copied row ${step} from the orders table to the archive`;
}

function notification(kind: string, params: string): string {
  return `{"jsonrpc":"2.0","method":"notifications/${kind}","params":${params}}`;
}

function done(text = "") {
  calls += 1;
  return result(`${doneText(calls)}\n${text}`);
}

function result(...texts: string[]) {
  return { content: texts.map((text) => ({ type: "text", text })) };
}
