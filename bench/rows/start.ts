// Starting `taskwatch`, which every command and every agent's proxy pays for.

import { env } from "../harness/desktop.ts";
import { type Command, complete } from "../harness/processes.ts";
import { median, repeat, timed } from "../harness/samples.ts";
import type { Row } from "../harness/table.ts";
import { BINARY } from "../harness/taskwatch.ts";

const STARTS = 200;
/** Node.js itself takes longer to start a process than /bin/true takes to run. */
const LOOP = `i=0; while [ $i -lt ${STARTS} ]; do "$@" >/dev/null || exit; i=$((i + 1)); done`;

export const start: Row = async () => {
  const times = await repeat(7, async () => ({
    ours: await timeStart([BINARY, "--version"]),
    floor: await timeStart(["/bin/true"]),
  }));
  return [
    {
      work: "Starting `taskwatch`",
      unit: "ms",
      figure: median(times.map((it) => it.ours)),
      baseline: ["`/bin/true`", median(times.map((it) => it.floor))],
      target: "≤ 5×",
    },
  ];
};

async function timeStart(command: Command): Promise<number> {
  return (await timed(() => complete(["sh", "-c", LOOP, "sh", ...command], env))) / STARTS;
}
