import { expect, test } from "vitest";
import type { Filters, View } from "../../../state/navigation";
import { aRun, aSettledRun } from "../../../testing/samples";
import { matches, stateWords, toRunFilter } from "./filter";

const RUNS = [
  aRun({ id: "live", createdAt: 50 }),
  aSettledRun({ id: "fine", createdAt: 10 }, { at: 20 }),
  aSettledRun({ id: "tool error", createdAt: 30, wentWrong: true }, { at: 40, toolError: true }),
  aSettledRun({ id: "failed", tool: "other", wentWrong: true }, { state: "failed", at: 100 }),
];

function listed(filters: Filters, view: View = { type: "all" }) {
  return RUNS.filter((run) => matches(run, toRunFilter(view, filters))).map((run) => run.id);
}

test("several states are listed together, and a tool error is a state of its own", () => {
  expect(listed({ states: ["tool_error", "failed"] })).toEqual(["tool error", "failed"]);
  expect(listed({ states: ["completed", "working"] })).toEqual(["live", "fine"]);
  expect(listed({ states: ["completed", "tool_error"] })).toEqual(["fine", "tool error"]);
  const filter = toRunFilter({ type: "all" }, { states: ["tool_error", "lost"] });
  expect(stateWords(filter)).toEqual(["Tool error", "Lost"]);
});

test("a period has the runs that were live at some moment of it", () => {
  expect(listed({ period: { from: 40, to: 50 } })).toEqual(["tool error", "failed"]);
  expect(listed({ period: { from: 200, to: 300 } })).toEqual(["live"]);
  expect(listed({ tool: "deploy" }, { type: "wrong" })).toEqual(["tool error"]);
});
