import { expect, test } from "vitest";
import { formatFinalSpan, formatSpan, parseSpan, writeSpan } from "./time";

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
  ["", null],
  ["90", 90_000],
  ["1.5 s", 1500],
  ["500ms", 500],
  ["1H 30m", 5_400_000],
])("%j is %s ms, and is written back exactly", (text, millis) => {
  expect(parseSpan(text, "Timeout")).toBe(millis);
  expect(parseSpan(writeSpan(millis), "Timeout")).toBe(millis);
});

test.each(["soon", "0", "-5s", "5 minutes", "1m 30", "1.2.3", "9999999999999d"])(
  "%j is refused",
  (text) => {
    expect(() => parseSpan(text, "Timeout")).toThrow(/^Timeout: /);
  },
);
