// A call that sends a flood of progress on stdio, until its result is painted.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { part, withInspector } from "../harness/inspector.ts";
import { ON_STDIO } from "../harness/load.ts";
import { scoped } from "../harness/processes.ts";
import { median, repeat, timed } from "../harness/samples.ts";
import type { Row } from "../harness/table.ts";
import { folderWith, Taskwatch } from "../harness/taskwatch.ts";

const CALLS = 5;

export const progress: Row = async (options) => {
  const calls = await scoped(async () => {
    const app = await Taskwatch.open(await folderWith());
    return repeat(CALLS, () => app.timeCall("progress"));
  });
  const floor = median(await timeDiscarding());
  const inspector = await withInspector(options, undefined, async (it) => {
    await it.connect();
    return it.timeCall("progress");
  });

  const work = "100,000 progress notifications in one call";
  const line = { work, unit: "ms", figure: median(calls.map((call) => call.time)) } as const;
  return [
    { ...line, baseline: ["A reader that discards them", floor], target: "≤ 2×" },
    { ...line, baseline: ["Inspector", part(inspector, (it) => it.time)] },
    {
      work: "… the longest frame gap",
      unit: "ms",
      figure: Math.max(...calls.map((call) => call.gap)),
      target: "≤ 100 ms",
    },
  ];
};

/** A client that parses each line only to learn whether it is the reply. */
async function timeDiscarding(): Promise<number[]> {
  const [program, ...args] = ON_STDIO;
  const server = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  let replied = (_: unknown) => {};
  createInterface(server.stdout).on("line", (line) => "id" in JSON.parse(line) && replied(line));
  const call = (name: string) =>
    new Promise((resolve) => {
      replied = resolve;
      const params = { name, _meta: { progressToken: 1 } };
      server.stdin.write(`${JSON.stringify({ id: 1, method: "tools/call", params })}\n`);
    });
  await call("echo");
  const times = await repeat(CALLS, () => timed(() => call("progress")));
  server.stdin.end();
  return times;
}
