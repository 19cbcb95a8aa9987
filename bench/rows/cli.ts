// One call from the command line, to an HTTP server that is already running.

import { INSPECTOR, inspectorEnv } from "../harness/inspector.ts";
import { startHttpLoad } from "../harness/load.ts";
import { type Command, complete } from "../harness/processes.ts";
import { median, repeat, timed } from "../harness/samples.ts";
import type { Row } from "../harness/table.ts";
import { BINARY, envOf, folderWith, startHost } from "../harness/taskwatch.ts";

export const cli: Row = async (options) => {
  const load = await startHttpLoad();
  const folder = await folderWith(load);
  await startHost(folder);
  const figure = await time(21, [BINARY, "run", "load", "echo"], envOf(folder));
  const call = ["--cli", load.url, "--method", "tools/call", "--tool-name", "echo"];
  const inspector = options.inspector
    ? await time(5, [...INSPECTOR, ...call], inspectorEnv())
    : undefined;

  const work = "One echo call from the command line";
  return [{ work, unit: "ms", figure, baseline: ["Inspector", inspector], target: "≤ 0.2×" }];
};

async function time(times: number, command: Command, env: NodeJS.ProcessEnv): Promise<number> {
  return median(await repeat(times, () => timed(() => complete(command, env))));
}
