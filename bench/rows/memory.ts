// Memory at rest. One program runs at a time, so that each pays for its libraries in full.

import { setTimeout as sleep } from "node:timers/promises";
import { folderWithHistory } from "../harness/history.ts";
import { withInspector } from "../harness/inspector.ts";
import { launcher } from "../harness/launcher.ts";
import { family, pss, scoped } from "../harness/processes.ts";
import type { Row } from "../harness/table.ts";
import { BARE_WINDOW, BINARY, envOf, startHost } from "../harness/taskwatch.ts";

const REST = 4000;

export const memory: Row = async (options) => {
  const folder = await folderWithHistory(100_000);
  async function ofWindow(program: string, selector: string) {
    const launch = await launcher(program, selector, envOf(folder));
    return scoped(async () => atRest((await launch()).pid));
  }
  const figure = await ofWindow(BINARY, ".plot");
  const bare = await ofWindow(BARE_WINDOW, "p");
  const host = await scoped(async () => atRest(await startHost(folder)));
  const inspector = await withInspector(options, undefined, async (it) => {
    await it.launch();
    await sleep(REST);
    return pss(it.processes());
  });

  const line = { work: "Memory at rest, with 100,000 runs", unit: "bytes", figure } as const;
  return [
    { ...line, baseline: ["Bare window", bare], target: "≤ 1.2×" },
    { ...line, baseline: ["Inspector with its browser", inspector] },
    { work: "The same, with no window", unit: "bytes", figure: host, target: "< 60 MiB" },
  ];
};

async function atRest(pid: number): Promise<number> {
  await sleep(REST);
  return pss(family(pid));
}
