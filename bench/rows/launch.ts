// From starting the process until the overview is on the screen.

import { folderWithHistory } from "../harness/history.ts";
import { withInspector } from "../harness/inspector.ts";
import { launcher } from "../harness/launcher.ts";
import { scoped } from "../harness/processes.ts";
import { median, repeat } from "../harness/samples.ts";
import type { Row } from "../harness/table.ts";
import { BARE_WINDOW, BINARY, envOf } from "../harness/taskwatch.ts";

export const launch: Row = async (options) => {
  const env = envOf(await folderWithHistory(100_000));
  const launchOurs = await launcher(BINARY, ".plot", env);
  const launchBare = await launcher(BARE_WINDOW, "p", env);
  const times = await repeat(7, async () => ({
    ours: (await scoped(launchOurs)).time,
    bare: (await scoped(launchBare)).time,
  }));
  const inspector = await withInspector(options, undefined, async (it) =>
    median(await repeat(3, () => scoped(() => it.launch()))),
  );

  const work = "Launch to the overview, with 100,000 runs";
  const line = { work, unit: "ms", figure: median(times.map((it) => it.ours)) } as const;
  return [
    { ...line, baseline: ["Bare window", median(times.map((it) => it.bare))], target: "≤ 1.15×" },
    { ...line, baseline: ["Inspector, empty, browser open", inspector] },
  ];
};
