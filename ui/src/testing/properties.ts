// What the property tests share: their seed, awkward text, and JSON.

import fc from "fast-check";
import { vi } from "vitest";

// Hundreds of cases can outlast the usual limit on a busy machine.
vi.setConfig({ testTimeout: 60_000 });

const SETTINGS = { seed: 20_260_728, numRuns: 300 };

/** Checks `holds` on the same made-up cases at every run, and shrinks one that fails. */
export function forAll<Case>(cases: fc.Arbitrary<Case>, holds: (it: Case) => void) {
  fc.assert(
    fc.property(cases, (it) => void holds(it)),
    SETTINGS,
  );
}

/** Like `forAll`, for a check that has to wait. */
export function forAllAsync<Case>(cases: fc.Arbitrary<Case>, holds: (it: Case) => Promise<void>) {
  return fc.assert(
    fc.asyncProperty(cases, async (it) => void (await holds(it))),
    SETTINGS,
  );
}

/** A few of `pieces` in a row. */
export function textOf(...pieces: string[]): fc.Arbitrary<string> {
  return fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((it) => it.join(""));
}

/** What means something to JSON, a shell, a pointer or a pattern. */
const SIGNS = [..."\"'\\{}[],:/~$`;&|<>()*?!#=-.^+ au0é😀", "\\u0041", "~1"];
const UNSEEN = [..."\n\t\0\x1b\x7f\x9b\u200b\u202e\u2028\ufeff\u{e0041}"];

export const visibleText = textOf(...SIGNS);
export const awkwardText = fc.oneof(
  { weight: 4, arbitrary: textOf(...SIGNS, ...UNSEEN) },
  fc.string({ unit: "binary" }),
);
/** With the names that JavaScript's objects, or lossless-json's numbers, already have. */
export const awkwardKey = fc.oneof(
  awkwardText,
  fc.constantFrom("__proto__", "constructor", "toJSON", "isLosslessNumber", "value", "text"),
);

/** Values that JavaScript holds exactly, so that its own JSON can be the judge. */
export const jsonValue: fc.Arbitrary<unknown> = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(awkwardText, fc.integer(), fc.constantFrom(null, true, false, -1.5, 1e21)),
    fc.array(tie("value"), { maxLength: 4 }),
    fc.array(fc.tuple(awkwardKey, tie("value")), { maxLength: 4 }).map(Object.fromEntries),
  ),
})).value;

/** A value with one of the ways that it could have been written. */
export const writtenJson = fc
  .tuple(jsonValue, fc.constantFrom("", " ", "\t", "\r\n"))
  .map(([value, space]) => ({ value, json: space + JSON.stringify(value, null, space) + space }));

/** A JSON number, of more digits than a double holds. */
export const digits = fc.stringMatching(/^-?(0|[1-9]\d{0,30})(\.\d{1,25})?([eE][+-]?\d{1,3})?$/);

/** As Python writes it, with all that is not ASCII escaped. */
export function asAscii(json: string): string {
  return json.replace(
    /[\x7f-\uffff]/g,
    (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
