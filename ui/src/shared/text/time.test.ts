import fc from "fast-check";
import { expect, test } from "vitest";
import { forAll, textOf } from "../../testing/properties";
import { formatFinalSpan, formatSpan, parseSpan, writeSpan } from "./time";

test("every span is written so that it reads back exactly", () => {
  forAll(fc.integer({ min: 1, max: Number.MAX_SAFE_INTEGER }), (millis) => {
    expect(parseSpan(writeSpan(millis), "Timeout")).toBe(millis);
  });
});

test("a span is the sum of its parts, and anything else in it has it refused", () => {
  const sizes = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
  const part = fc.tuple(
    fc.integer({ min: 1, max: 999 }),
    fc.constantFrom(...Object.entries(sizes)),
  );
  const stray = fc.constantFrom(..."-+,xe:");
  forAll(
    fc.tuple(fc.array(part, { minLength: 1 }), textOf(" "), stray, fc.nat()),
    ([parts, gap, stray, place]) => {
      const text = parts.map(([count, [unit]]) => count + gap + unit).join(gap);
      const sum = parts.reduce((sum, [count, [, size]]) => sum + count * size, 0);
      expect(parseSpan(text, "Timeout")).toBe(sum);
      const spoiled = [...text].toSpliced(place % (text.length + 1), 0, stray).join("");
      expect(() => parseSpan(spoiled, "Timeout")).toThrow(/^Timeout: /);
    },
  );
});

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
