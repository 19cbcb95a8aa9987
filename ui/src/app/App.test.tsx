import { screen, within } from "@testing-library/react";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import type { RunSummary, ServerView } from "../backend";
import { showView } from "../state/navigation";
import { armed, button, draw, feed, giveElementsAHeight } from "../testing/page";
import { aDetail, aQuestion, aRun, aServer } from "../testing/samples";
import { onCommand, sent } from "../testing/script";
import { App } from "./App";
import { loadLaterParts } from "./later/load";

beforeEach(loadLaterParts);

function open(server: ServerView = aServer()) {
  for (const name of ["listRuns", "listAgents", "runEvents", "runLog"] as const)
    onCommand(name, () => []);
  onCommand("listUnseen", () => ({ count: 0, runs: [] }));
  onCommand("getUsualTime", () => null);
  showView({ type: "all" });
  feed({ servers: [server] });
  return draw(<App />).user;
}

function publish(run: RunSummary) {
  onCommand("getRun", () => aDetail(run));
  feed({ runs: [run] });
}

const place = (name: RegExp) =>
  within(screen.getByRole("navigation")).getByRole("button", { name });

test("a run that only the person can release is under Needs you, and not under Active", async () => {
  giveElementsAHeight();
  const user = open();
  publish(aRun());
  await user.click(place(/^Needs you/));
  await screen.findByText("Nothing needs you");

  const hold = { reason: "address_changed", message: "It moved.", since: 0 } as const;
  publish(aRun({ revision: 2, hold, needsPerson: true }));

  await screen.findByRole("option", { name: /^On hold/ });
  expect(place(/^Needs you/).querySelector(".urgent")?.textContent).toBe("1");
  await user.click(place(/^Active/));
  await screen.findByText("Nothing is running");
  publish(aRun({ revision: 3 }));
  await screen.findByRole("option", { name: /^Working/ });
});

test("a server that has failed is marked in the left pane", () => {
  open({ ...aServer(), status: { type: "failed", message: "It was not found." } });
  expect(place(/releases/).textContent).toBe("releasesfailed");
});

test("a dialog that cannot be drawn can be closed, and holds up no question", async () => {
  for (const name of ["checkAnswer", "listTools", "listLastArguments", "listKnownTools"] as const)
    onCommand(name, () => []);
  onCommand("answer", () => null);
  const user = open();
  // React reports what a boundary catches. New run needs an id for its run.
  const report = vi.spyOn(console, "error").mockImplementation(() => {});
  const newId = vi.spyOn(crypto, "randomUUID").mockImplementation(() => {
    throw new Error("Broken on purpose");
  });
  onTestFinished(() => report.mockRestore());

  await user.click(button("New run"));

  expect((await screen.findByRole("dialog")).textContent).toContain(
    "This part of the window could not be drawn.",
  );
  publish(aRun({ state: "needs_input", needsPerson: true }));
  feed({ opened: [aQuestion("go", "Publish?")] });
  expect(place(/^Needs you/).textContent).toBe("Needs you1");
  newId.mockRestore();
  await user.click(button("Close"));
  await user.click(await armed("Approve"));
  expect(sent("answer")).toMatchObject([{ input: "go", answer: { type: "accept" } }]);

  await user.click(button("New run"));
  await screen.findByRole("dialog", { name: "New run" });
});
