import { expect, test } from "vitest";
import { describeRetention, parseLimit } from "./retention";

test("a limit is a whole number, or blank for none", () => {
  expect([parseLimit(" 30 ", "Days"), parseLimit(" ", "Days")]).toEqual([30, null]);
});

// Read loosely, each of these would delete more than was meant.
test.each(["0", "-1", "1.5", "1,000", "1e3", "30 days", "4294967297"])("%s is refused", (text) => {
  expect(() => parseLimit(text, "Days")).toThrow("Days: write a whole number");
});

test.each([
  [null, null, "Every run is kept."],
  [1, null, "Keeping ended runs for 1 day."],
  [30, 5000, "Keeping the last 5,000 ended runs for 30 days."],
])("%s days and %s runs are put into words", (days, runs, words) => {
  expect(describeRetention({ days, runs })).toBe(words);
});
