// A call that returns ten million characters on stdio, until their start is painted.

import { part, withInspector } from "../harness/inspector.ts";
import { scoped } from "../harness/processes.ts";
import { median, repeat } from "../harness/samples.ts";
import type { Row } from "../harness/table.ts";
import { folderWith, Taskwatch } from "../harness/taskwatch.ts";

export const result: Row = async (options) => {
  const calls = await scoped(async () => {
    const app = await Taskwatch.open(await folderWith());
    return repeat(5, () => app.timeCall("document"));
  });
  const inspector = await withInspector(options, undefined, async (it) => {
    await it.connect();
    return it.timeCall("document");
  });

  return [
    {
      work: "A 10 MB text result, until it is shown",
      unit: "ms",
      figure: median(calls.map((call) => call.time)),
      baseline: ["Inspector", part(inspector, (it) => it.time)],
      target: "≤ 0.1×",
    },
    {
      work: "… the longest frame gap",
      unit: "ms",
      figure: Math.max(...calls.map((call) => call.gap)),
      baseline: ["Inspector", part(inspector, (it) => it.gap)],
      target: "≤ 100 ms",
    },
  ];
};
