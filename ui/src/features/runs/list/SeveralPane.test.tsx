import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { draw, feed } from "../../../testing/page";
import { aComparison, aRun, aSettledRun } from "../../../testing/samples";
import { onCommand, refuse, sent } from "../../../testing/script";
import { SeveralPane } from "./SeveralPane";

const newer = aSettledRun({ id: "newer", revision: 2 });
const older = aSettledRun({ id: "older", tool: "migrate" });

const differences = async (part: string) =>
  (await screen.findByRole("region", { name: `Differences in the ${part}` })).textContent;

test("two selected runs are compared in their time, arguments and result", async () => {
  onCommand("compareRuns", () => aComparison(older, newer, ["hello", "welcome"]));
  const { container } = draw(<SeveralPane runs={[newer, older]} />);

  expect(await differences("result")).toContain("- hello+ welcome");
  expect(await differences("arguments")).toBe("Arguments · no difference");
  expect(container.textContent).toContain("(+2.0s) 3.0s");
  expect(sent("compareRuns")).toMatchObject([{ run: "newer", other: "older" }]);
});

test("they are compared again when one of them ends", async () => {
  const live = aRun({ id: newer.id });
  feed({ runs: [live] });
  onCommand("compareRuns", () => aComparison(older, live, ["hello", "nothing yet"]));
  draw(<SeveralPane runs={[live, older]} />);
  expect(await differences("result")).toContain("+ nothing yet");

  onCommand("compareRuns", () => aComparison(older, newer, ["hello", "welcome"]));
  feed({ runs: [newer] });

  await screen.findByText("+ welcome");
});

test("a comparison that is refused says why", async () => {
  onCommand("compareRuns", () => refuse("This run has been deleted.", "not_found"));
  draw(<SeveralPane runs={[newer, older]} />);
  expect((await screen.findByRole("alert")).textContent).toBe("This run has been deleted.");
});

test("three runs are not compared", () => {
  draw(<SeveralPane runs={[newer, older, aSettledRun()]} />);
  screen.getByRole("heading", { name: "3 runs selected" });
  expect(sent("compareRuns")).toEqual([]);
});
