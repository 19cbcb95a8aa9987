// Whether polls that bring no news leave anything behind, in memory or on disk.

import { setTimeout as sleep } from "node:timers/promises";
import { startHttpLoad } from "../harness/load.ts";
import { pss } from "../harness/processes.ts";
import { median, repeat } from "../harness/samples.ts";
import type { Row } from "../harness/table.ts";
import { folderWith, Taskwatch } from "../harness/taskwatch.ts";

const TASKS = 1000;
const WARM_UP = 10_000;
const SAMPLES = 60;
/** The collector makes memory rise and fall, so each end is the median of this many samples. */
const END = 10;

export const polling: Row = async ({ pollingMinutes }) => {
  const load = await startHttpLoad();
  const app = await Taskwatch.open(await folderWith(load));
  await app.followTasks(load, TASKS, 1000);
  await sleep(WARM_UP);

  const processes = app.processes();
  const written = () => app.count("events") + app.count("frames");
  const before = { disk: app.disk(), written: written() };
  await load.takePolls();
  const memory = await repeat(SAMPLES, async () => {
    await sleep((pollingMinutes * 60_000) / SAMPLES);
    // The share of a library falls when another program loads it, which could hide a leak.
    return pss(processes, "Pss_Anon");
  });
  const polls = (await load.takePolls()).received.toLocaleString("en");

  return [
    {
      work: `Heap memory after ${pollingMinutes} min of polling 1,000 tasks`,
      unit: "bytes",
      figure: median(memory.slice(-END)),
      baseline: ["At the start", median(memory.slice(0, END))],
      target: "Bounded",
    },
    {
      work: "… disk",
      unit: "bytes",
      figure: app.disk(),
      baseline: ["At the start", before.disk],
      target: "Bounded",
    },
    {
      work: `… events and wire frames written by ${polls} unchanged polls`,
      unit: "count",
      figure: written() - before.written,
      target: "0",
    },
  ];
};
