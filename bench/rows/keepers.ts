// What it costs that each stdio server has a keeper.

import { setTimeout as sleep } from "node:timers/promises";
import { Agent } from "../harness/agent.ts";
import { commandLine, family, meterCpu, pss } from "../harness/processes.ts";
import { repeat } from "../harness/samples.ts";
import type { Row } from "../harness/table.ts";
import { folderWith, startHost } from "../harness/taskwatch.ts";

const SERVERS = 20;
const SETTLING = 2000;
const AT_REST = 20_000;

export const keepers: Row = async () => {
  const folder = await folderWith();
  const host = await startHost(folder);
  await repeat(SERVERS, async () => (await Agent.throughProxy(folder)).call("echo"));
  await sleep(SETTLING);

  const withWord = (word: string) => family(host).filter((id) => commandLine(id).includes(word));
  const processes = [...withWord("keeper"), ...withWord("taskwatch-guard")];
  if (processes.length !== 2 * SERVERS) throw new Error("Some keepers or guards are missing.");
  const cpu = meterCpu(processes);
  await sleep(AT_REST);
  return [
    {
      work: `A keeper's memory, with ${SERVERS} servers`,
      unit: "bytes",
      figure: pss(processes) / SERVERS,
      target: "< 3 MiB",
    },
    { work: "… the CPU of them all at rest", unit: "cpu", figure: cpu(), target: "0" },
  ];
};
