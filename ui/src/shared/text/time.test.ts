import fc from "fast-check";
import { expect, test } from "vitest";
import { forAll } from "../../testing/properties";
import { sumOfSpan } from "../../testing/spans";
import {
  formatClock,
  formatFinalSpan,
  formatRecent,
  formatSpan,
  formatWeekday,
  writeSpan,
} from "./time";

test.each([
  [-5, "0s"],
  [41_900, "41s"],
  [848_000, "14m 08s"],
  [3_900_000, "1h 05m"],
  [90_000_000, "1d 1h"],
])("%d ms reads %s", (millis, text) => {
  expect(formatSpan(millis)).toBe(text);
});

test("a short span that has ended shows its tenths", () => {
  expect([20, 240, 9960].map(formatFinalSpan)).toEqual(["<0.1s", "0.2s", "10s"]);
});

test.each([
  [null, ""],
  [500, "500ms"],
  [1500, "1s 500ms"],
  [5_400_000, "1h 30m"],
])("%s ms is written as %j", (millis, text) => {
  expect(writeSpan(millis)).toBe(text);
});

test("every span is written as parts that add up to it", () => {
  forAll(fc.integer({ min: 1, max: Number.MAX_SAFE_INTEGER }), (millis) => {
    expect(sumOfSpan(writeSpan(millis))).toBe(millis);
  });
});

test("a moment is written in the local time zone", () => {
  const at = new Date(2026, 11, 1, 7, 5, 9).getTime();
  const nextDay = new Date(2026, 11, 2).getTime();
  expect(formatClock(at)).toBe("07:05:09");
  expect(formatWeekday(at)).toBe("Tue 1");
  expect([formatRecent(at, at), formatRecent(at, nextDay)]).toEqual(["07:05", "1 Dec 07:05"]);
});
