import { expect, test } from "vitest";
import type { EngineEvent, Seq } from "../../backend";
import { catchUp } from "./catchUp";

/** Pages of one event, a millisecond apart. */
const pagesOf = (count: number) => async (after: Seq | null) => {
  const seq = (after ?? 0) + 1;
  const event: EngineEvent = { seq, at: seq, shared: false, kind: { type: "released" } };
  return seq > count ? [] : [event];
};

test("a run that keeps making events is shown once the present is reached", async () => {
  expect(await catchUp([], pagesOf(1000), 3)).toHaveLength(3);
});

test("a run that has ended is read to its end, and no news is no change", async () => {
  const events = await catchUp([], pagesOf(9), Infinity);
  expect(events).toHaveLength(9);
  expect(await catchUp(events, pagesOf(9), Infinity)).toBe(events);
});
