import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { choose, draw } from "../../../testing/page";
import { aComparison, aRun, aSettledRun } from "../../../testing/samples";
import { onCommand, sent } from "../../../testing/script";
import { CompareTab } from "./CompareTab";

const latest = aSettledRun({ argumentsPreview: "version 3" });
const previous = aSettledRun({ id: "previous", argumentsPreview: "version 2" });
const oldest = aSettledRun({ id: "oldest", argumentsPreview: "version 1" }, { state: "failed" });

async function open() {
  onCommand("listRuns", () => [aRun({ id: "live" }), latest, previous, oldest]);
  onCommand("compareRuns", ({ other }) =>
    other === oldest.id
      ? aComparison(oldest, latest, ["hi", "welcome"])
      : aComparison(previous, latest, ["hello", "welcome"]),
  );
  const { user } = draw(<CompareTab run={latest} />);
  await screen.findByText("- hello");
  return user;
}

test("the picker offers the other ended runs of the same tool", async () => {
  const user = await open();
  await user.click(screen.getByRole("combobox", { name: "Compare with" }));

  expect(sent("listRuns")).toMatchObject([{ filter: { server: "server", tool: "deploy" } }]);
  expect((await screen.findAllByRole("option")).map((option) => option.textContent)).toEqual([
    "With the previous run of this tool",
    expect.stringMatching(/ · Completed · version 2$/),
    expect.stringMatching(/ · Failed · version 1$/),
  ]);
});

test("a picked run takes the place of the previous one, until that is picked again", async () => {
  const user = await open();

  await choose(user, "Compare with", /version 1$/);
  await screen.findByText("- hi");
  expect(screen.queryByText("- hello")).toBeNull();
  expect(sent("compareRuns")).toMatchObject([
    { run: "run", other: null },
    { run: "run", other: "oldest" },
  ]);

  await choose(user, "Compare with", /^With the previous run/);
  await screen.findByText("- hello");
});

test("a first run says that there is nothing to compare it with", async () => {
  onCommand("listRuns", () => [latest]);
  onCommand("compareRuns", () => null);
  const { container } = draw(<CompareTab run={latest} />);
  await screen.findByText("No earlier run of this tool");
  expect(container.textContent).not.toContain("Result");
});

test("a live run is not compared until it ends", async () => {
  onCommand("listRuns", () => [previous]);
  onCommand("compareRuns", () => aComparison(previous, latest, ["hello", "welcome"]));
  const { rerender } = draw(<CompareTab run={aRun()} />);
  screen.getByText("No result yet");
  expect(sent("compareRuns")).toEqual([]);

  rerender(<CompareTab run={latest} />);
  await screen.findByText("+ welcome");
});
