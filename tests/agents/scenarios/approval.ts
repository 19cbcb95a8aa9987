import assert from "node:assert/strict";
import { assertIncludes, assertReceived, assertServed } from "../harness/checks.ts";
import type { Home } from "../harness/home.ts";

const EDIT_NOTICE = "The user changed this call's arguments before approving it.";

export async function isAllowedByAPolicy(home: Home) {
  await home.connect();
  const conditions = ["--tool", "publish", "--arg", "/branch=preview-*"];
  await home.taskwatch.command("policy", "add", "deploy", "allow", ...conditions);

  const session = home.startAgent(home.north);
  const result = await session.call("deploy", "publish", { branch: "preview-7" });
  assertServed(home, result, "deploy", home.north);

  await session.startCall("deploy", "publish", { branch: "main" });
  const outsideThePolicy = await home.taskwatch.heldCall();
  await home.taskwatch.command("answer", outsideThePolicy.id, "--decline");
  await session.finish();
  assertReceived(home, [{ branch: "preview-7" }]);
}

export function isApprovedAfterAnEdit(home: Home) {
  return editAndApprove(home, "publish");
}

/** Some agents show their model the structured content of a result in place of its text. */
export function isToldOfAnEditBesideStructuredContent(home: Home) {
  return editAndApprove(home, "tag");
}

async function editAndApprove(home: Home, tool: string) {
  await home.connect();
  const session = home.startAgent(home.north);
  await session.startCall("deploy", tool, { branch: "main" });

  const { id } = await home.taskwatch.heldCall();
  const edited = { branch: "staging" };
  await home.taskwatch.command("answer", id, "--accept", "--args", JSON.stringify(edited));

  const result = await session.result();
  assertServed(home, result, "deploy", home.north);
  assertIncludes(result, EDIT_NOTICE);
  const toldArguments = result.split(EDIT_NOTICE)[1]?.match(/\{.*?\}/s)?.[0];
  assert(toldArguments, `No arguments follow the notice:\n${result}`);
  assert.deepEqual(JSON.parse(toldArguments), edited);
  await session.finish();
  assertReceived(home, [edited]);
}

export async function isDeclinedWithAReason(home: Home) {
  await home.connect();
  const session = home.startAgent(home.north);
  await session.startCall("deploy", "publish", { branch: "main" });

  const { id } = await home.taskwatch.heldCall();
  const reason = "Nothing is published on a Friday.";
  await home.taskwatch.command("answer", id, "--decline", "--reason", reason);

  assertIncludes(await session.result(), reason);
  await session.finish();
  assertReceived(home, []);
}
