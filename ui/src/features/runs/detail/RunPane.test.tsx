import { screen, within } from "@testing-library/react";
import { expect, test } from "vitest";
import type { RunSummary } from "../../../backend";
import { useNavigation } from "../../../state/navigation";
import { draw, feed } from "../../../testing/page";
import { aDetail, aRun, aServer, aSettledRun } from "../../../testing/samples";
import { onCommand, refuse, sent } from "../../../testing/script";
import { RunPane } from "./RunPane";

/** Also what the engine answers from now on. */
function publish(run: RunSummary) {
  onCommand("getRun", () => aDetail(run));
  feed({ runs: [run] });
}

async function open(run: RunSummary, servers = [aServer()]) {
  onCommand("runEvents", () => []);
  onCommand("runLog", () => []);
  onCommand("getUsualTime", () => null);
  feed({ servers });
  publish(run);
  const drawn = draw(<RunPane id={run.id} />);
  await screen.findByRole("heading", { name: "deploy" });
  return drawn;
}

function offers(): string[] {
  const header = screen.getByRole("heading", { name: "deploy" }).closest("header") ?? document.body;
  return within(header)
    .getAllByRole("button")
    .flatMap((button) => button.textContent || []);
}

const leftTask = aSettledRun(
  { actions: ["followAgain", "runAgain", "saveCall", "delete"] },
  { state: "interrupted" },
);

test("cancelling asks first, and is offered no longer once it is requested", async () => {
  const { user } = await open(aRun());
  await user.click(screen.getByRole("button", { name: "Cancel run" }));
  expect(useNavigation.getState().dialog).toMatchObject({ type: "endRun", how: "cancelRun" });
  expect(sent("cancelRun")).toEqual([]);

  publish(aRun({ revision: 2, cancelRequested: true, actions: ["stopWaiting"] }));
  await screen.findByRole("button", { name: "Stop waiting" });
  expect(offers()).toEqual([]);
});

test("a task that was left can be followed again, and a refusal is shown", async () => {
  onCommand("followAgain", () => refuse("The server is gone.", "unreachable"));
  const { user } = await open(leftTask);
  expect(offers()).toEqual(["Follow again", "Run again"]);
  await user.click(screen.getByRole("button", { name: "Follow again" }));
  await screen.findByText("The server is gone.");
});

test("a run whose server was removed can only be exported or deleted", async () => {
  const { user } = await open(leftTask, []);
  expect(offers()).toEqual([]);
  await user.click(screen.getByRole("button", { name: "More actions" }));
  expect(screen.getAllByRole("menuitem").map((item) => item.textContent)).toEqual([
    "Copy as Markdown",
    "Export as JSON…",
    "Delete…",
  ]);
});

test("a changed address is used only when the person says so", async () => {
  const hold = { reason: "address_changed", message: "It moved.", since: 0 } as const;
  onCommand("acceptNewAddress", () => aRun());
  const { user } = await open(aRun({ hold, needsPerson: true, actions: ["acceptNewAddress"] }));
  expect(sent("acceptNewAddress")).toEqual([]);
  await user.click(screen.getByRole("button", { name: "Use the new address" }));
  expect(sent("acceptNewAddress")).toMatchObject([{ run: "run" }]);
});

test("what could not be saved is named on the run", async () => {
  await open(aRun());
  const unsaved = "Its result has come, and cannot be saved: the disk is full.";
  onCommand("getRun", () => aDetail(aRun({ revision: 2 }), { unsaved }));
  feed({ runs: [aRun({ revision: 2 })] });
  expect((await screen.findByRole("alert")).textContent).toBe(unsaved);
});
