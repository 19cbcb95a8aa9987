import assert from "node:assert/strict";
import { SERVERS } from "../agents/agent.ts";
import { assertServed } from "../harness/checks.ts";
import type { Home } from "../harness/home.ts";

export async function runsTwiceAtOnce(home: Home) {
  const { taskwatch } = home;
  await home.connect();
  // One agent's proxy now starts the host, which must not give its variables to the other agent.
  await taskwatch.command("quit");
  const agents = [];
  for (const project of [home.north, home.south]) {
    const session = home.startAgent(project);
    // Two opencodes that start together in a fresh home both create its database, and one fails.
    await session.started();
    agents.push({ project, session });
  }

  for (const server of SERVERS) {
    // Each call names its agent's folder, so that a mark can be checked against it.
    for (const { project, session } of agents) {
      await session.startCall(server, "publish", { branch: project.folder });
    }
    for (const { id, agent, request } of await taskwatch.heldCalls(agents.length)) {
      assert.equal(agent.folder, request.arguments.branch);
      await taskwatch.command("answer", id, "--accept");
    }
    for (const { project, session } of agents) {
      assertServed(home, await session.result(), server, project);
    }
  }
  await Promise.all(agents.map(({ session }) => session.finish()));

  const runs = await taskwatch.runs();
  assert.equal(runs.length, SERVERS.length * agents.length);
  for (const run of runs) assert.equal(run.agent.folder, run.arguments.branch);
}
