import { expect, test } from "vitest";
import { aRun, aSettledRun } from "../../../testing/samples";
import { historyRows, liveRows, type Row } from "./rows";

const names = (rows: Row[]) => rows.map((row) => (row.run ? row.run.id : row.heading));

test("runs that need the person come before newer ones that work", () => {
  const runs = [aRun({ id: "new", createdAt: 9 }), aRun({ id: "old", needsPerson: true })];
  expect(names(liveRows(runs))).toEqual(["Needs you", "old", "Active", "new"]);
});

test("history is newest first, under its day", () => {
  const on = (day: number, hour: number) => new Date(2026, 2, day, hour).getTime();
  const times = { a: on(1, 9), b: on(9, 23), c: on(10, 0), d: on(10, 8) };
  const runs = Object.entries(times).map(([id, createdAt]) => aSettledRun({ id, createdAt }));
  expect(names(historyRows(runs, on(10, 12))).join(", ")).toBe(
    "Earlier today, d, c, Yesterday, b, 1 March 2026, a",
  );
});
