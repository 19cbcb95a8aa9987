import fc from "fast-check";
import { expect, test } from "vitest";
import { forAll, textOf } from "../testing/properties";
import { parseLimit } from "./retention";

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
