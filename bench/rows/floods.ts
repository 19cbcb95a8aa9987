// What a flood costs, beside one a tenth as long. A cost without a bound would grow tenfold.

import { setTimeout as sleep } from "node:timers/promises";
import { longestGap, watchGaps } from "../harness/probes.ts";
import { pss, scoped } from "../harness/processes.ts";
import type { Line, Row } from "../harness/table.ts";
import { folderWith, Taskwatch } from "../harness/taskwatch.ts";
import { FLOOD, type ToolName } from "../load/tools.ts";

const KINDS = [
  ["progress", "progress notifications"],
  ["logs", "log messages"],
  ["stderr", "lines on stderr"],
] as const;
const LONGEST_WAIT = 120_000;

export const floods: Row = async () => {
  const lines: Line[] = [];
  for (const [tool, name] of KINDS) {
    const short = await scoped(() => endure(tool, FLOOD));
    const long = await scoped(() => endure(tool, 10 * FLOOD));
    const line = (work: string, unit: Line["unit"], key: keyof typeof long): Line => ({
      work,
      unit,
      figure: long[key],
      baseline: ["A tenth as many", short[key]],
    });
    lines.push(
      { ...line(`1,000,000 ${name}: peak memory`, "bytes", "memory"), target: "Bounded" },
      { ...line("… disk", "bytes", "disk"), target: "Bounded" },
      line("… the longest frame gap", "ms", "gap"),
    );
  }
  return lines;
};

async function endure(tool: ToolName, count: number) {
  const app = await Taskwatch.open(await folderWith());
  const processes = app.processes();
  const [run = ""] = await app.startRuns(tool, [{ count }]);
  await app.page.run(watchGaps);
  let [memory, isOver] = [0, false];
  async function finish() {
    await app.openFirstRun();
    await app.page.click("[role=tab]", tool === "progress" ? "Timeline" : "Logs");
    const deadline = Date.now() + LONGEST_WAIT;
    while ((await app.execute({ type: "getRun", run })).summary.state !== "completed") {
      if (Date.now() > deadline) throw new Error(`The ${tool} run has not completed.`);
      await sleep(200);
    }
    // Lines are written in batches, so the last ones follow the result.
    await sleep(1000);
  }
  const finished = finish().finally(() => {
    isOver = true;
  });
  while (!isOver) {
    memory = Math.max(memory, pss(processes));
    await Promise.race([finished, sleep(250)]);
  }
  await finished;
  return { memory, disk: app.disk(), gap: await app.page.run(longestGap) };
}
