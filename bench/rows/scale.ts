// Whether an agent's call costs more as the things that it has nothing to do with grow.

import { Agent } from "../harness/agent.ts";
import { complete, cpuTime, scoped } from "../harness/processes.ts";
import { median, repeat } from "../harness/samples.ts";
import type { Line, Row } from "../harness/table.ts";
import { BINARY, envOf, folderWith, startHost } from "../harness/taskwatch.ts";

const TURNS = 9;
const CALLS_PER_TURN = 200;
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
  for (const one of CASES) lines.push(await scoped(() => compare(one)));
  return lines;
};

async function compare(one: Case): Promise<Line> {
  const [few, many] = [await setUp(one, one.count / 10), await setUp(one, one.count)];
  // They take turns, since the machine's speed drifts by more than the target allows.
  const times = await repeat(TURNS, async () => ({ few: await few(), many: await many() }));
  return {
    work: `CPU of an agent's call with ${one.count} ${one.name}`,
    unit: "ms",
    figure: median(times.map((it) => it.many)),
    baseline: ["A tenth as many", median(times.map((it) => it.few))],
    target: "≤ 1.2×",
  };
}

/** Gives a function that measures the CPU time of one call, in the host and all its proxies. */
async function setUp({ add, call }: Case, count: number): Promise<() => Promise<number>> {
  const folder = await folderWith();
  const host = await startHost(folder);
  const agent = await Agent.throughProxy(folder);
  const processes = [host, agent.pid];
  for (let index = 0; index < count; index += 1) {
    const added = await add(folder, agent, index);
    if (added) processes.push(added);
  }
  await repeat(WARM_UP_CALLS, () => call(agent));

  return async () => {
    const before = cpuTime(processes);
    await repeat(CALLS_PER_TURN, () => call(agent));
    return (cpuTime(processes) - before) / CALLS_PER_TURN;
  };
}
