import { screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";
import type { Conditions, HeldCall } from "../../../backend";
import { armed, draw, feed } from "../../../testing/page";
import { anInput, aRun } from "../../../testing/samples";
import { onCommand, sent } from "../../../testing/script";
import { InputDialog } from "../InputDialog";

const origin = {
  client: "codex-mcp-client",
  folder: "/srv/billing",
  traceId: null,
  waiter: null,
  wasEdited: false,
};

function conditionsFor(json: string): Conditions {
  const pairs = Object.entries(JSON.parse(json));
  const each = pairs.map(([name, it]) => ({
    pointer: `/${name}`,
    test: "glob" as const,
    value: `${it}`,
  }));
  return { tool: "migrate", arguments: each, readOnly: false, client: null, folder: null };
}

function hold(part: Partial<HeldCall> = {}) {
  onCommand("listRuns", () => [aRun({ tool: "query", createdAt: 1000 })]);
  onCommand("checkArguments", () => []);
  onCommand("suggestPolicy", (it) => ({
    conditions: conditionsFor(it.arguments),
    unconstrained: ["/sql"],
  }));
  onCommand("tryPolicy", ({ conditions }) => ({
    calls: 7,
    allowed: 7 - conditions.arguments.length,
  }));
  for (const name of ["answer", "approveAndAllow"] as const) onCommand(name, () => null);
  const question = {
    kind: "call",
    tool: "migrate",
    arguments: '{"db":"prod","dry":false}',
  } as const;
  const heldCall: HeldCall = { agent: "codex", tool: null, reason: null, toolChanges: [], ...part };
  feed({ opened: [anInput("held", 5000, { question, origin, heldCall, canBeRemembered: true })] });
  return draw(<InputDialog />);
}

const shown = () => screen.getByRole("dialog").textContent;

test("it says who asks from where, what that agent did before, and how the tool changed", async () => {
  hold({ toolChanges: [{ kind: "added", text: "description: Reads\u{e0041}" }] });
  await waitFor(() => expect(shown()).toContain("Its last call was query, 4s before."));
  expect(shown()).toMatch(/codex in billing wants to call migrate on releases.*\/srv\/billing/);
  expect(shown()).toContain(String.raw`accepts the change.+ description: Reads\udb40\udc41`);
});

test("a policy has the conditions that stay ticked, with the values as they were typed", async () => {
  const { user } = hold();
  await armed("Approve");
  await user.click(screen.getByRole("checkbox", { name: /^Allow migrate from now on/ }));
  await screen.findByText("This would have allowed 5 of its last 7 calls.");
  expect(shown()).toContain("It allows any value of sql.");
  await user.click(screen.getByRole("checkbox", { name: "dry is" }));
  await user.type(screen.getByLabelText("The glob for db"), "*");
  await screen.findByText("This would have allowed 6 of its last 7 calls.");

  await user.click(await armed("Approve"));

  const { answer, conditions } = sent("approveAndAllow")[0] ?? {};
  expect([answer?.type, conditions]).toEqual(["accept", conditionsFor('{"db":"prod*"}')]);
});

test("a policy follows an edit, and a decline makes none", async () => {
  const { user } = hold();
  await armed("Approve");
  await user.click(screen.getByRole("button", { name: "Edit" }));
  await user.clear(screen.getByLabelText("Arguments"));
  await user.paste('{"db":"staging"}');
  await user.click(screen.getByRole("checkbox", { name: /^Allow migrate from now on/ }));
  expect(await screen.findByLabelText("The glob for db")).toHaveProperty("value", "staging");

  await user.click(await armed("Decline"));

  expect([sent("approveAndAllow"), sent("answer")[0]?.answer]).toEqual([[], { type: "decline" }]);
});

test("an edit is sent as it was typed, and never becomes a rule", async () => {
  const { user } = hold();
  await armed("Approve");
  await user.click(screen.getByRole("checkbox", { name: /^Answer this way again/ }));
  await user.click(screen.getByRole("button", { name: "Edit" }));
  await user.clear(screen.getByLabelText("Arguments"));
  await user.paste('{"id":9007199254740993}');

  await user.click(await armed("Approve"));

  expect(sent("answer")).toMatchObject([
    { answer: { type: "edit", arguments: '{"id":9007199254740993}' } },
  ]);
});
