import fc from "fast-check";
import { expect, test } from "vitest";
import { awkwardText, forAll } from "../../testing/properties";
import { clip, formatCount, safeFileName } from "./text";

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

test("a count is grouped as in English", () => {
  forAll(fc.maxSafeNat(), (count) => {
    expect(formatCount(count)).toBe(count.toLocaleString("en"));
  });
});
