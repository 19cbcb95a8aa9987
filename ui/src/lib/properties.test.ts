import fc from "fast-check";
import { expect, test } from "vitest";
import { isJson } from "../json/outline";
import {
  awkwardKey,
  awkwardText,
  digits,
  forAll,
  jsonValue,
  textOf,
  writtenJson,
} from "../testing/properties";
import { at, parseJson, prettyJson, tryParseJson, writeJson } from "./json";
import { clip, safeFileName } from "./text";
import { parseSpan, writeSpan } from "./time";

test("JSON is read and written as JavaScript does", () => {
  forAll(writtenJson, ({ value, json }) => {
    expect(writeJson(parseJson(json))).toBe(JSON.stringify(value));
    expect(prettyJson(json)).toBe(JSON.stringify(value, null, 2));
  });
});

test("a number keeps its digits", () => {
  forAll(digits, (number) => expect(writeJson(parseJson(`[${number}]`))).toBe(`[${number}]`));
});

test("damaged JSON is refused just where JavaScript refuses it", () => {
  const damage = fc.constantFrom("", ...'"\\,:[]{}0.e- \n');
  forAll(fc.tuple(jsonValue, fc.nat(), damage), ([value, place, damage]) => {
    const letters = [...JSON.stringify(value)];
    const json = letters.with(place % letters.length, damage).join("");
    expect(tryParseJson(json) !== undefined).toBe(isJson(json));
  });
});

test("only an object's own members are found", () => {
  forAll(fc.tuple(awkwardKey, awkwardKey, digits), ([name, other, number]) => {
    const object = parseJson(`{${JSON.stringify(name)}:${number}}`);
    expect(String(at(object, other))).toBe(other === name ? number : "undefined");
    expect(at(at(object, name), other)).toBeUndefined();
  });
});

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

// The engine refuses a command that has half a character in it.
test("clipped text is the start of the whole, and ends on a whole character", () => {
  forAll(fc.tuple(awkwardText, fc.nat(8)), ([text, limit]) => {
    const kept = clip(text, limit).replace(/…$/, "");
    expect(text.slice(0, limit).slice(0, kept.length)).toBe(kept);
    expect(kept.length).toBeGreaterThanOrEqual(Math.min(text.length, limit - 1));
    expect(kept).not.toMatch(/\p{Surrogate}/u);
  });
});

test("a file name is short, in sight, and names no folder", () => {
  forAll(fc.tuple(awkwardText, fc.nat(40)), ([name, times]) => {
    expect(safeFileName(name.repeat(times))).toMatch(/^(?![.-])[^\p{C}\p{Z}/\\:]{1,60}$/u);
  });
});
