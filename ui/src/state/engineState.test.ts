import { expect, test } from "vitest";
import type { RunSummary, Update } from "../backend";
import { anInput, anUpdate, aRun, aServer, aSettledRun } from "../testing/samples";
import {
  applyUpdate,
  emptyEngineState,
  findRun,
  forgetRuns,
  mergeRuns,
  yieldsToQuestion,
} from "./engineState";
import { followFeed } from "./feed";

test("the higher revision wins, whichever copy comes first", () => {
  const [older, newer] = [aRun({ revision: 1 }), aSettledRun({ revision: 2 })];
  for (const order of [
    [older, newer],
    [newer, older],
  ]) {
    const engine = order.reduce((engine, run) => mergeRuns(engine, [run]), emptyEngineState);
    expect(findRun(engine, "run")).toBe(newer);
    expect(engine.live.size).toBe(0);
  }
});

test("a changed server takes its old place, and the others stay the same objects", () => {
  const [first, second] = [aServer(), { ...aServer(), id: "second" }];
  const engine = applyUpdate(emptyEngineState, anUpdate(0, { servers: [first, second] }));
  const renamed = aServer({ name: "renamed" });

  const { servers } = applyUpdate(engine, anUpdate(1, { changedServers: [renamed] }));

  expect(servers).toEqual([renamed, second]);
  expect(servers[1]).toBe(second);
});

test("a known run yields to a new question, and only in a crowd", () => {
  const among = (length: number) =>
    mergeRuns(
      emptyEngineState,
      Array.from({ length }, (_, id) => aRun({ id: `${id}` })),
    );
  const [asking, known] = [anUpdate(1, { opened: [anInput("input")] }), aRun({ id: "0" })];
  expect(yieldsToQuestion(among(2000), asking, known)).toBe(true);
  expect(yieldsToQuestion(among(2000), asking, aRun({ id: "new" }))).toBe(false);
  expect(yieldsToQuestion(among(2000), anUpdate(1), known)).toBe(false);
  expect(yieldsToQuestion(among(20), asking, known)).toBe(false);
});

test("a run that is followed again leaves the history", () => {
  const engine = mergeRuns(mergeRuns(emptyEngineState, [aSettledRun()]), [aRun({ revision: 2 })]);
  expect([engine.live.size, engine.settled.size]).toEqual([1, 0]);
});

test("progress leaves the history's map as it is", () => {
  const before = mergeRuns(emptyEngineState, [aSettledRun({ id: "old" }), aRun()]);
  expect(mergeRuns(before, [aRun({ revision: 2 })]).settled).toBe(before.settled);
});

test("the listed runs change when a run comes, asks or ends, and not with progress", () => {
  const before = mergeRuns(emptyEngineState, [aRun()]);
  const listed = (run: RunSummary) => mergeRuns(before, [run]).listed;
  expect(listed(aRun({ revision: 2, statusMessage: "Building" }))).toBe(before.listed);
  expect(listed(aRun({ revision: 2, state: "needs_input" })).get("run")?.state).toBe("needs_input");
  expect(listed(aRun({ id: "other" })).size).toBe(2);
  expect(listed(aSettledRun({ revision: 2 })).size).toBe(0);
});

test("forgetting spares a run that ended while the history was being read", () => {
  const before = mergeRuns(emptyEngineState, [aSettledRun({ id: "deleted" })]);
  const after = forgetRuns(mergeRuns(before, [aSettledRun({ id: "new" })]), before.settled);
  expect([...after.settled.keys()]).toEqual(["new"]);
});

test("a snapshot forgets the live runs and inputs that it does not name", () => {
  const first = applyUpdate(
    emptyEngineState,
    anUpdate(0, { runs: [aRun()], opened: [anInput("a")] }),
  );
  const second = applyUpdate(first, anUpdate(0));
  expect([second.live.size, second.inputs, second.snapshots]).toEqual([0, [], 2]);
});

test("inputs queue oldest first, and one that opens and closes in one update never shows", () => {
  const opened = [anInput("late", 9), anInput("gone", 5), anInput("early", 1)];
  const closed = [{ id: "gone", withdrawn: null }];
  const { inputs } = applyUpdate(emptyEngineState, anUpdate(1, { opened, closed }));
  expect(inputs.map(({ id }) => id)).toEqual(["early", "late"]);
});

test("a gap in the feed subscribes again, once, and the old subscription is ignored", () => {
  const senders: ((update: Update) => void)[] = [];
  const received: number[] = [];
  followFeed(
    (send) => senders.push(send),
    ({ number }) => received.push(number),
  );
  for (const number of [0, 1, 3, 4, 2]) senders[0]?.(anUpdate(number));
  for (const number of [0, 1]) senders[1]?.(anUpdate(number));
  expect(senders).toHaveLength(2);
  expect(received).toEqual([0, 1, 0, 1]);
});
