// Thousands of live tasks on HTTP: are the polls punctual, is the window smooth, and how soon does
// a question show?

import { setTimeout as sleep } from "node:timers/promises";
import type { NewRun } from "../../ui/src/backend/bindings.ts";
import { part, withInspector } from "../harness/inspector.ts";
import { type HttpLoad, shareOnTime, startHttpLoad } from "../harness/load.ts";
import type { Page } from "../harness/page.ts";
import { longestGap, painted, watchGaps } from "../harness/probes.ts";
import { meterCpu, scoped } from "../harness/processes.ts";
import { percentile } from "../harness/samples.ts";
import type { Capped, Line, Row } from "../harness/table.ts";
import { folderWith, Taskwatch } from "../harness/taskwatch.ts";

const QUESTIONS = 40;

type Watched = Awaited<ReturnType<typeof watch>>;

export const tasks: Row = async (options) => {
  const inspector = await scoped(async () => {
    const load = await startHttpLoad();
    return withInspector(options, load, async (it) => {
      await it.connect();
      await it.followTasks(load, 10);
      return watch(it.page, it.processes(), load, 10_000);
    });
  });
  return [
    ...(await scoped(() => underLoad(1000, 1, inspector))),
    ...(await scoped(() => underLoad(10_000, 10, undefined))),
  ];
};

async function underLoad(count: number, seconds: number, inspector: Watched | Capped | undefined) {
  const load = await startHttpLoad();
  const app = await Taskwatch.open(await folderWith(load));
  await app.followTasks(load, count, seconds * 1000);
  const ours = await watch(app.page, app.processes(), load, Math.max(15, 2 * seconds) * 1000);

  const delays: number[] = [];
  for (const run of await app.prepareRuns("question", Array(QUESTIONS).fill({}))) {
    delays.push(await app.page.run(timeQuestion, run));
    // An answer from elsewhere to a question in view would leave a notice over the next dialog.
    await app.page.click("button", "Later");
    for (const { id } of await app.execute({ type: "listInputs" })) {
      await app.execute({ type: "answer", input: id, answer: { type: "decline" } });
    }
  }

  const theirs = (pick: (it: Watched) => number): Line["baseline"] => [
    "Inspector, 10 tasks",
    part(inspector, pick),
  ];
  const name = `${count.toLocaleString("en")} tasks polled every ${seconds} s`;
  return [
    {
      work: `${name}: polls within 20% of their interval`,
      unit: "share",
      figure: ours.onTime,
      baseline: theirs((it) => it.onTime),
      target: "≥ 99%",
    },
    {
      work: "… the longest frame gap",
      unit: "ms",
      figure: ours.gap,
      baseline: theirs((it) => it.gap),
      target: "≤ 100 ms",
    },
    {
      work: "… a question until its dialog is painted, 95th percentile",
      unit: "ms",
      figure: percentile(0.95, delays),
      target: "≤ 100 ms",
    },
    { work: "… CPU", unit: "cpu", figure: ours.cpu, baseline: ["The load server", ours.serverCpu] },
  ] satisfies Line[];
}

async function watch(page: Page, processes: number[], load: HttpLoad, span: number) {
  await sleep(2000);
  await load.takePolls();
  await page.run(watchGaps);
  const [used, usedByServer] = [meterCpu(processes), meterCpu([load.pid])];
  await sleep(span);
  const [cpu, serverCpu, onTime] = [used(), usedByServer(), shareOnTime(await load.takePolls())];
  return { cpu, serverCpu, onTime, gap: await page.run(longestGap) };
}

/** Runs in the page. The question says when the server sent it, by the clock that both share. */
async function timeQuestion(run: NewRun): Promise<number> {
  const dialog = () => document.querySelector("dialog[open]");
  await painted(() => !dialog());
  void __TAURI_INTERNALS__.invoke("execute", { command: { type: "startRun", run } });
  const askedAt = await painted(() => /Asked at (\d+)/.exec(dialog()?.textContent ?? "")?.[1]);
  return Date.now() - Number(askedAt);
}
