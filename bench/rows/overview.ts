// The overview: how soon a busy week is painted, how smooth it is among many live tasks, and what it
// costs to leave open.

import { setTimeout as sleep } from "node:timers/promises";
import type { Period } from "../../ui/src/backend/bindings.ts";
import { folderWithHistory } from "../harness/history.ts";
import { startHttpLoad } from "../harness/load.ts";
import { longestGap, named, painted, watchGaps } from "../harness/probes.ts";
import { meterCpu, scoped } from "../harness/processes.ts";
import { median, repeat } from "../harness/samples.ts";
import type { Line, Row } from "../harness/table.ts";
import { folderWith, Taskwatch } from "../harness/taskwatch.ts";

const WEEK = 7 * 24 * 3_600_000;
const IN_A_WEEK = 100_000;

export const overview: Row = async () => [
  await scoped(ofBusyWeek),
  await scoped(amongLiveTasks),
  await scoped(atRest),
];

async function ofBusyWeek(): Promise<Line> {
  const app = await Taskwatch.open(await folderWithHistory(1_000_000));
  const { page } = app;
  // The history is kept between runs of the bench, so the page's clock goes back to its end.
  const end = app.number("max(ended_at) FROM runs");
  await page.run((then) => {
    const [real, since] = [Date.now, Date.now() - then];
    Date.now = () => real() - since;
  }, end);
  await page.click("button", "Overview");
  await page.click("button", "7 days");

  const samples = await repeat(9, async () => {
    await page.click("button", "Active");
    const { time, runs } = await page.run(timeReport, { from: end - WEEK, to: end + 1 });
    if (runs < IN_A_WEEK) throw new Error(`The week has only ${runs} runs.`);
    return { query: time, shown: await page.run(timeOverview) };
  });
  return {
    work: "The overview of 7 days, with 100,000 of 1,000,000 runs",
    unit: "ms",
    figure: median(samples.map((it) => it.shown)),
    baseline: ["The query alone", median(samples.map((it) => it.query))],
    target: "≤ 150 ms",
  };
}

async function amongLiveTasks(): Promise<Line> {
  const load = await startHttpLoad();
  const app = await Taskwatch.open(await folderWith(load));
  await app.followTasks(load, 10_000, 10_000);
  await app.page.run(watchGaps);
  await app.page.run(timeOverview);
  // Calls that come and end have it read again and again.
  for (let call = 0; call < 60; call += 1) {
    await app.startRuns("report", [{ seed: call }]);
    await sleep(300);
  }
  const figure = await app.page.run(longestGap);
  return {
    work: "… its longest frame gap with 10,000 live tasks",
    unit: "ms",
    figure,
    target: "≤ 100 ms",
  };
}

async function atRest(): Promise<Line> {
  const app = await Taskwatch.open(await folderWithHistory(100_000));
  async function cpuOf(view: string) {
    await app.page.click("button", view);
    await sleep(15_000);
    const used = meterCpu(app.processes());
    await sleep(30_000);
    return used();
  }
  const [list, figure] = [await cpuOf("All runs"), await cpuOf("Overview")];
  return {
    work: "… its CPU at rest",
    unit: "cpu",
    figure,
    baseline: ["The list", list],
    target: "≤ the list",
  };
}

// The rest run in the page.

async function timeReport(period: Period) {
  const since = performance.now();
  const command = { type: "reportPeriod", period, cells: 140 } as const;
  const reply = await __TAURI_INTERNALS__.invoke("execute", { command });
  const tools = reply.type === "reportPeriod" ? reply.value.tools : [];
  return { time: performance.now() - since, runs: tools.reduce((sum, it) => sum + it.runs, 0) };
}

/** From the click in the sidebar until the lanes and the table are painted. */
async function timeOverview(): Promise<number> {
  const button = await named("button", "Overview");
  const since = performance.now();
  button.click();
  await painted(() => !!document.querySelector(".plot") && !!document.querySelector(".tool-table"));
  return performance.now() - since;
}
