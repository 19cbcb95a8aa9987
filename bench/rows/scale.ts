// Whether an agent's call costs more as the things that it has nothing to do with grow.

import { Agent } from "../harness/agent.ts";
import { complete, cpuTime, scoped } from "../harness/processes.ts";
import { repeat } from "../harness/samples.ts";
import type { Line, Row } from "../harness/table.ts";
import { BINARY, envOf, folderWith, startHost } from "../harness/taskwatch.ts";

const CALLING_TIME = 3000;
const WARM_UP_CALLS = 20;

type Case = {
  name: string;
  count: number;
  /** Adds one of them, and gives its process if it is one. */
  add: (folder: string, agent: Agent, index: number) => Promise<number | undefined>;
  call: (agent: Agent) => Promise<void>;
};

const CASES: Case[] = [
  {
    name: "recent tasks",
    count: 500,
    add: (_, agent, seed) => agent.call("finished", { seed }).then(() => undefined),
    call: (agent) => agent.call("echo"),
  },
  {
    name: "saved servers, and lines on stderr",
    count: 200,
    async add(folder, _, index) {
      const name = `other-${index}`;
      await complete([BINARY, "server", "add", name, "--", "true", name], envOf(folder));
      return undefined;
    },
    call: (agent) => agent.call("stderr", { count: 5 }),
  },
  {
    name: "idle proxies",
    count: 20,
    add: async (folder) => (await Agent.throughProxy(folder)).pid,
    call: (agent) => agent.call("echo"),
  },
];

export const scale: Row = async () => {
  const lines: Line[] = [];
  for (const one of CASES) {
    const few = await scoped(() => cpuPerCall(one, one.count / 10));
    lines.push({
      work: `CPU of an agent's call with ${one.count} ${one.name}`,
      unit: "ms",
      figure: await scoped(() => cpuPerCall(one, one.count)),
      baseline: ["A tenth as many", few],
      target: "≤ 1.2×",
    });
  }
  return lines;
};

/** Of the host and all its proxies. */
async function cpuPerCall({ add, call }: Case, count: number): Promise<number> {
  const folder = await folderWith();
  const host = await startHost(folder);
  const agent = await Agent.throughProxy(folder);
  const processes = [host, agent.pid];
  for (let index = 0; index < count; index += 1) {
    const added = await add(folder, agent, index);
    if (added) processes.push(added);
  }
  await repeat(WARM_UP_CALLS, () => call(agent));

  const [before, since] = [cpuTime(processes), performance.now()];
  let calls = 0;
  for (; performance.now() - since < CALLING_TIME; calls += 1) await call(agent);
  return (cpuTime(processes) - before) / calls;
}
