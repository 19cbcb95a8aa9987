import { expect, test } from "vitest";
import { aSettledRun } from "../../testing/samples";
import { groupProblems } from "./problems";

test("runs that went wrong alike are one line, and unseen ones come first", () => {
  const failure = (id: string, at: number, activity: string, tool = "query") =>
    aSettledRun({ id, tool, activity }, { at, toolError: true });
  const runs = [
    failure("first", 1, "Timed out after 5 s"),
    failure("other tool", 2, "Timed out after 5 s", "migrate"),
    failure("again", 3, "Timed out after 30 s"),
    failure("latest", 4, "No such table"),
  ];
  const lines = groupProblems(runs, new Set(["first"]));
  expect(lines.map((it) => [it.latest.id, it.count, it.isNew])).toEqual([
    ["again", 2, true],
    ["latest", 1, false],
    ["other tool", 1, false],
  ]);
});
