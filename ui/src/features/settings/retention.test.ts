import fc from "fast-check";
import { expect, test } from "vitest";
import { forAll, textOf } from "../../testing/properties";
import { describeRetention, parseLimit } from "./retention";

test("every limit reads back from its digits", () => {
  forAll(fc.tuple(fc.integer({ min: 1, max: 1e9 }), textOf(" ", "\t")), ([limit, gap]) => {
    expect(parseLimit(gap + limit + gap, "Days")).toBe(limit);
  });
});

test("a limit with anything else in it is refused, never read in part", () => {
  const stray = fc.constantFrom(...".,-+ex_k٣");
  forAll(fc.tuple(fc.nat(), stray, fc.nat(10)), ([limit, stray, place]) => {
    const text = [...String(limit)].toSpliced(place, 0, stray).join("");
    expect(() => parseLimit(text, "Days")).toThrow(/^Days: /);
  });
});

test("a limit out of range is refused", () => {
  forAll(fc.oneof(fc.bigInt({ max: 0n }), fc.bigInt({ min: 1_000_000_001n })), (limit) => {
    expect(() => parseLimit(String(limit), "Days")).toThrow(/^Days: /);
  });
});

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
