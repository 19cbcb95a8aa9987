// A call that sends a flood of progress, until its result is painted.

import { setTimeout as sleep } from "node:timers/promises";
import { type Discarding, discardingOnHttp, discardingOnStdio } from "../harness/discarding.ts";
import { part, withInspector } from "../harness/inspector.ts";
import { type HttpLoad, startHttpLoad } from "../harness/load.ts";
import { longestGap, watchGaps } from "../harness/probes.ts";
import { complete, scoped } from "../harness/processes.ts";
import { median, repeat, timed } from "../harness/samples.ts";
import type { Line, Row } from "../harness/table.ts";
import { BINARY, envOf, folderWith, Taskwatch } from "../harness/taskwatch.ts";

const CALLS = 5;
const READER = "A reader that discards them";

export const progress: Row = async (options) => {
  const onStdio = await fromWindow();
  const stdioFloor = await scoped(() => timeCalls(discardingOnStdio()));
  const inspector = await withInspector(options, undefined, async (it) => {
    await it.connect();
    return it.timeCall("progress");
  });
  const justOpened = await repeat(CALLS, () => scoped(gapFromTerminal));
  const load = await startHttpLoad();
  const onHttp = await fromWindow(load);
  const httpFloor = await timeCalls(discardingOnHttp(load));

  const work = "100,000 progress notifications in one call";
  const line = { work, unit: "ms", figure: onStdio.time } as const;
  return [
    { ...line, baseline: [READER, stdioFloor], target: "≤ 2×" },
    { ...line, baseline: ["Inspector", part(inspector, (it) => it.time)] },
    gapLine("… the longest frame gap", onStdio.gap),
    gapLine("… in a run from a terminal, just after the window opened", Math.max(...justOpened)),
    {
      work: "The same flood on HTTP",
      unit: "ms",
      figure: onHttp.time,
      baseline: [READER, httpFloor],
      target: "≤ 2×",
    },
    gapLine("… the longest frame gap", onHttp.gap),
  ];
};

function gapLine(work: string, figure: number): Line {
  return { work, unit: "ms", figure, target: "≤ 100 ms" };
}

async function fromWindow(load?: HttpLoad) {
  const calls = await scoped(async () => {
    const app = await Taskwatch.open(await folderWith(load));
    return repeat(CALLS, () => app.timeCall("progress"));
  });
  return {
    time: median(calls.map((call) => call.time)),
    gap: Math.max(...calls.map((call) => call.gap)),
  };
}

/** The server starts with the call, and the page has not yet run its code for a live run. */
async function gapFromTerminal(): Promise<number> {
  const { page, folder } = await Taskwatch.open(await folderWith());
  await page.run(watchGaps);
  await complete([BINARY, "run", "load", "progress"], envOf(folder));
  // A freeze just after the end counts too.
  await sleep(300);
  return page.run(longestGap);
}

async function timeCalls(call: Discarding): Promise<number> {
  await call("echo");
  return median(await repeat(CALLS, () => timed(() => call("progress"))));
}
