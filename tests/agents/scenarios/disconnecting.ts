import assert from "node:assert/strict";
import { SERVERS } from "../agents/agent.ts";
import { assertServed, startApprovedCall } from "../harness/checks.ts";
import type { Home } from "../harness/home.ts";

export async function getsItsFilesBack(home: Home) {
  const original = home.settings();
  await home.connect();
  assert.notDeepEqual(home.settings(), original);
  await home.disconnect();
  assert.deepEqual(home.settings(), original);
}

export async function worksAloneAfterwards(home: Home) {
  const original = home.settings();
  await home.connect();
  const connected = home.startAgent(home.north);
  await startApprovedCall(home, connected, "notes", "publish", { branch: "main" });
  await connected.finish();

  const used = home.settings();
  await home.disconnect();
  for (const [file, text] of Object.entries(home.settings())) {
    if (file === home.agent.rewrittenFile) {
      const { mcpServers } = JSON.parse(original[file] ?? "");
      assert.deepEqual(JSON.parse(text), { ...JSON.parse(used[file] ?? ""), mcpServers });
    } else {
      assert.equal(text, original[file]);
    }
  }

  await home.taskwatch.command("quit");
  const alone = home.startAgent(home.north, home.agent.optionsToAllowCalls);
  for (const server of SERVERS) {
    assertServed(home, await alone.call(server, "publish", { branch: "main" }), server, home.north);
  }
  assert.equal(home.taskwatch.hostPid(), undefined);
  await alone.finish();
}
