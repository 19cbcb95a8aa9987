import { afterEach, expect, test, vi } from "vitest";
import { DAY, HOUR, MINUTE } from "../../shared/text/time";
import { periodOf, rangeFor, ticksOf } from "./period";

const at = (day: number, hour: number, minute = 0) =>
  new Date(2026, 2, day, hour, minute).getTime();
const labels = (from: number, to: number, most: number) =>
  ticksOf({ from, to }, most).map((tick) => tick.label);

afterEach(() => vi.unstubAllEnvs());

test("a period covers its range and the present, and stands still for a step", () => {
  expect(periodOf("hour", at(4, 9, 57))).toEqual({ from: at(4, 8, 55), to: at(4, 10) });
  expect(periodOf("hour", at(4, 9, 55))).toEqual(periodOf("hour", at(4, 10) - 1));
  expect(periodOf("today", at(4, 0, 10))).toEqual({ from: at(4, 0), to: at(4, 1) });
  expect(periodOf("week", at(20, 9, 30)).from).toBe(at(20, 9) - 7 * DAY);
});

test("the first range is the shortest that has the latest run", () => {
  const now = at(4, 9);
  const ranges = [MINUTE, 3 * HOUR, 10 * HOUR].map((ago) => rangeFor(now - ago, now));
  expect(ranges).toEqual(["hour", "today", "week"]);
});

test("the axis names round times, and the day at midnight", () => {
  expect(labels(at(4, 8, 55), at(4, 10), 3)).toEqual(["09:00", "09:30"]);
  expect(labels(at(4, 20), at(5, 5), 4)).toEqual(["21:00", "Thu 5", "03:00"]);
  expect(labels(at(4, 9), at(4, 9) + 4000, 2)).toEqual(["09:00:00", "09:00:02"]);
});

test("days stay at their midnights when the clocks change", () => {
  vi.stubEnv("TZ", "Europe/Berlin");
  expect(at(30, 0) - at(29, 0)).toBe(23 * HOUR);
  const days = ticksOf({ from: at(27, 12), to: at(31, 12) }, 5).map((tick) => tick.at);
  expect(days).toEqual([28, 29, 30, 31].map((day) => at(day, 0)));
  expect(labels(at(29, 1), at(29, 5), 4)).toEqual(["01:00", "03:00", "04:00"]);
});
