// What it costs to watch one task, with its page open.

import { setTimeout as sleep } from "node:timers/promises";
import { withInspector } from "../harness/inspector.ts";
import { startHttpLoad } from "../harness/load.ts";
import { meterCpu, scoped } from "../harness/processes.ts";
import type { Row } from "../harness/table.ts";
import { folderWith, Taskwatch } from "../harness/taskwatch.ts";

export const cpu: Row = async (options) => {
  const figure = await scoped(async () => {
    const load = await startHttpLoad();
    const app = await Taskwatch.open(await folderWith(load));
    await app.followTasks(load, 1, 1000);
    return cpuFromNow(app.processes());
  });
  const load = await startHttpLoad();
  const inspector = await withInspector(options, load, async (it) => {
    await it.connect();
    await it.followTasks(load, 1);
    return cpuFromNow(it.processes());
  });

  const work = "CPU with one task polled each second";
  return [
    { work, unit: "cpu", figure, baseline: ["Inspector", inspector], target: "≤ 2% of a core" },
  ];
};

async function cpuFromNow(processes: number[]): Promise<number> {
  const used = meterCpu(processes);
  await sleep(30_000);
  return used();
}
