// Steps and assertions that several scenarios share.

import assert from "node:assert/strict";
import type { ServerName } from "../agents/agent.ts";
import type { Arguments } from "../models/api.ts";
import type { Home, Project } from "./home.ts";
import type { Session } from "./session.ts";

/** Starts a call, and accepts it once Taskwatch holds it. */
export async function startApprovedCall(
  { taskwatch }: Home,
  session: Session,
  ...call: [server: ServerName, tool: string, args: Arguments]
) {
  await session.startCall(...call);
  const { id, server, request } = await taskwatch.heldCall();
  assert.deepEqual([server, request.name, request.arguments], call);
  await taskwatch.command("answer", id, "--accept");
}

export function assertIncludes(text: string, part: string) {
  assert(text.includes(part), `${JSON.stringify(part)} is missing from:\n${text}`);
}

/** The result is that of one call, which reached the server with the project's own values. */
export function assertServed(home: Home, result: string, server: ServerName, project: Project) {
  const call = home.receivedCalls().find(({ receipt }) => result.includes(receipt));
  assert(call, `No server gave this result:\n${result}`);
  assert.equal(call.server, server);
  if (server === "issue-tracker") assert.equal(call.token, project.trackerToken);
  else assert.equal(call.folder, project.folder);
  if (server === "deploy") {
    assert.deepEqual([call.region, call.token], [project.region, project.deployToken]);
  }
}

export function assertReceived(home: Home, expected: Arguments[]) {
  const received = home.receivedCalls().map((call) => call.arguments);
  assert.deepEqual(received, expected);
}
