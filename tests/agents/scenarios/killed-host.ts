import assert from "node:assert/strict";
import { assertReceived, assertServed, startApprovedCall } from "../harness/checks.ts";
import type { Home } from "../harness/home.ts";
import { until } from "../harness/waiting.ts";

export async function outlivesAKilledHost(home: Home) {
  const { taskwatch } = home;
  await home.connect();
  const session = home.startAgent(home.north);
  await startApprovedCall(home, session, "deploy", "build", { branch: "main" });
  const call = await until("the call to reach the server", () => home.receivedCalls()[0]);

  const host = taskwatch.hostPid();
  assert(host, "No host is running.");
  process.kill(host, "SIGKILL");
  await until("the host to die", () => taskwatch.hostPid() !== host);
  process.kill(call.pid, "SIGUSR2");

  // No command is given before the result, so the agent's proxies must start the next host.
  assertServed(home, await session.result(), "deploy", home.north);
  await session.finish();
  assertReceived(home, [{ branch: "main" }]);
  const states = (await taskwatch.runs()).map((run) => run.state);
  assert.deepEqual(states, ["completed"]);
}
