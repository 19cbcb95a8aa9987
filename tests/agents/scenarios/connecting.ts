import assert from "node:assert/strict";
import { SERVERS } from "../agents/agent.ts";
import { assertServed, startApprovedCall } from "../harness/checks.ts";
import type { Home } from "../harness/home.ts";

export async function reachesItsServers(home: Home) {
  const comments = commentsIn(home);
  await home.connect();
  assert.deepEqual(commentsIn(home), comments);

  const session = home.startAgent(home.north);
  for (const server of SERVERS) {
    await startApprovedCall(home, session, server, "publish", { branch: "main" });
    assertServed(home, await session.result(), server, home.north);
  }
  await session.finish();

  const runs = await home.taskwatch.runs();
  assert.deepEqual(
    runs.map((run) => [run.server, run.state, run.agent.client]),
    SERVERS.map((server) => [server, "completed", home.agent.client]),
  );
}

function commentsIn(home: Home): string[] {
  return Object.values(home.settings()).flatMap((text) => text.match(/^ *(#|\/\/).*/gm) ?? []);
}
