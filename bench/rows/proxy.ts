// What an agent pays for calling its server through Taskwatch.

import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { Agent } from "../harness/agent.ts";
import { env, newFolder } from "../harness/desktop.ts";
import { ON_STDIO } from "../harness/load.ts";
import { rss } from "../harness/processes.ts";
import { median, repeat, timed } from "../harness/samples.ts";
import type { Row } from "../harness/table.ts";
import { folderWith, startHost } from "../harness/taskwatch.ts";

const CALLS = 300;
/** The run, the mark that it is being sent, and its result. */
const COMMITS_PER_CALL = 3;

export const proxy: Row = async () => {
  const folder = await folderWith();
  await startHost(folder);
  const agent = await Agent.throughProxy(folder);
  const added = (await timeCall(agent)) - (await timeCall(await Agent.connect(ON_STDIO, env)));
  return [
    {
      work: "A proxy's resident memory",
      unit: "bytes",
      figure: rss(agent.pid),
      target: "< 15 MiB",
    },
    {
      work: "What the proxy adds to back-to-back calls",
      unit: "ms",
      figure: added,
      baseline: ["The synced commits that a call needs", await timeCommits()],
      target: "≤ 5×",
    },
  ];
};

async function timeCall(agent: Agent): Promise<number> {
  return median(await repeat(CALLS, () => timed(() => agent.call("echo"))));
}

async function timeCommits(): Promise<number> {
  const database = new DatabaseSync(join(newFolder(), "commits.db"));
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE runs (record)");
  const insert = database.prepare("INSERT INTO runs VALUES (zeroblob(500))");
  const commitAll = () => repeat(COMMITS_PER_CALL, async () => insert.run());
  const times = await repeat(CALLS, () => timed(commitAll));
  database.close();
  return median(times);
}
