// Takes the rows that were asked for, and prints them as one table. scripts/bench runs this.

import { cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { startDesktop } from "./harness/desktop.ts";
import { scoped } from "./harness/processes.ts";
import { HEADER, markdown, type Row } from "./harness/table.ts";
import { cli } from "./rows/cli.ts";
import { cpu } from "./rows/cpu.ts";
import { floods } from "./rows/floods.ts";
import { history } from "./rows/history.ts";
import { keepers } from "./rows/keepers.ts";
import { launch } from "./rows/launch.ts";
import { logs } from "./rows/logs.ts";
import { memory } from "./rows/memory.ts";
import { overview } from "./rows/overview.ts";
import { polling } from "./rows/polling.ts";
import { progress } from "./rows/progress.ts";
import { proxy } from "./rows/proxy.ts";
import { result } from "./rows/result.ts";
import { scale } from "./rows/scale.ts";
import { start } from "./rows/start.ts";
import { tasks } from "./rows/tasks.ts";

const ROWS = new Map<string, Row>(
  Object.entries({
    launch,
    memory,
    cpu,
    progress,
    tasks,
    result,
    start,
    cli,
    proxy,
    scale,
    keepers,
    history,
    overview,
    logs,
    polling,
    floods,
  }),
);

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { "no-inspector": { type: "boolean" }, hour: { type: "boolean" } },
});
const options = { inspector: !values["no-inspector"], pollingMinutes: values.hour ? 60 : 2 };
const wanted = [...ROWS].filter(([name]) => !positionals.length || positionals.includes(name));

// Only an orderly exit ends the processes that were started.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(130));

const memorySize = `${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(`${cpus()[0]?.model.trim()}, ${cpus().length} cores, ${memorySize}.\n\n${HEADER}`);

await scoped(async () => {
  await startDesktop();
  for (const [name, row] of wanted) {
    try {
      console.log(markdown(await scoped(() => row(options))).join("\n"));
    } catch (error) {
      console.error(`The row ${name} could not be measured.`, error);
      process.exitCode = 1;
    }
  }
});
