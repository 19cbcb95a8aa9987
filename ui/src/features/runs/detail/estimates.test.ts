import { expect, test } from "vitest";
import type { EventKind, RunDetail, Task } from "../../../backend";
import { aRun, eventsAt } from "../../../testing/samples";
import { describeEstimate, estimate, longSilence, shortTtl } from "./estimates";

type TimelineEntry = [number, EventKind];

const done = (second: number, value: number, total: number | null = 100): TimelineEntry => [
  second * 1000,
  { type: "progress", progress: { value, total, message: null }, merged: 0 },
];
const left = (second: number, ...moments: TimelineEntry[]) =>
  estimate(eventsAt(...moments), second * 1000);
const STEADY = [done(0, 0), done(5, 10), done(10, 20)];

test("an estimate counts down from the recent pace", () => {
  expect(left(12, ...STEADY)).toBe(38_000);
  expect(left(510, done(0, 0), done(500, 10), done(505, 20), done(510, 30))).toBe(35_000);
});

test("there is none without a total or a pace, or once progress stalls or starts over", () => {
  expect(left(10, done(0, 0, null), done(5, 10, null), done(10, 20, null))).toBeNull();
  expect(left(10, done(0, 5), done(5, 5), done(10, 5))).toBeNull();
  expect(left(5, done(0, 0), done(5, 10))).toBeNull();
  expect(left(26, ...STEADY)).toBeNull();
  expect(left(11, ...STEADY, done(11, 1))).toBeNull();
  expect(left(11, ...STEADY, done(11, 30, 500))).toBeNull();
});

test("time on hold does not slow the pace", () => {
  const released: TimelineEntry = [39_000, { type: "released" }];
  expect(left(50, ...STEADY, released, done(40, 20), done(45, 30), done(50, 40))).toBe(30_000);
});

test("an estimate is rounded", () => {
  expect([200, 41_000, 58_000, 100_000, 3_700_000].map(describeEstimate)).toEqual(
    ["1s", "40s", "1m", "2m", "1h 02m"].map((span) => `about ${span} left`),
  );
});

function detailOf(task: Partial<Task>, summary = aRun()): RunDetail {
  return {
    summary,
    call: null,
    originalArguments: null,
    options: { headers: [], limits: { timeout: null, deadline: null }, context: null },
    task: {
      id: "t",
      generation: "v2",
      expiresAt: null,
      pollInterval: null,
      home: "server",
      ...task,
    },
    deadlineAt: null,
    lastHeardAt: 1000,
    warnings: [],
    unsaved: null,
    protocolAdvice: null,
  };
}

test("silence is long after a minute, but not between slow polls or while a person is asked", () => {
  expect(longSilence(detailOf({}), [], 60_000)).toBeNull();
  expect(longSilence(detailOf({}), [], 61_000)).toBe(60_000);
  expect(longSilence(detailOf({ pollInterval: 60_000 }), [], 61_000)).toBeNull();
  expect(longSilence(detailOf({}, aRun({ state: "needs_input" })), [], 61_000)).toBeNull();
  expect(longSilence(detailOf({}), eventsAt([50_000, { type: "released" }]), 61_000)).toBeNull();
});

test("a time to live is short in its last quarter, for at most ten minutes", () => {
  const at = (expiresAt: number, now: number) => shortTtl(detailOf({ expiresAt }), now);
  expect([at(60_000, 44_000), at(60_000, 45_000), at(60_000, 61_000)]).toEqual([
    null,
    15_000,
    -1000,
  ]);
  expect([at(9e6, 8.3e6), at(9e6, 8.4e6)]).toEqual([null, 600_000]);
});
