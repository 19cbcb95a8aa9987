import fc from "fast-check";
import { expect, test } from "vitest";
import { forAll, textOf } from "../../../testing/properties";
import { findNamed, freeName } from "./names";

test("a name is taken however it is spaced, but not by a longer one", () => {
  const gap = textOf(..." \t\n\x85\xa0\u2003").map((it) => it || " ");
  const word = textOf(..."aB2.\ufeff😀").map((it) => it || "a");
  forAll(fc.tuple(fc.array(word, { minLength: 1 }), gap), ([words, gap]) => {
    const calls = [{ name: `${words.join(" ")} 2` }, { name: words.join(" ") }];
    expect(findNamed(calls, gap + words.join(gap) + gap)).toBe(calls[1]);
  });
});

test("a name that is taken gets the first number that is not", () => {
  const names = ["Build", "Build 2", "Build 3", "Build 4"];
  forAll(fc.shuffledSubarray(names), (taken) => {
    const calls = taken.map((name) => ({ name }));
    expect(freeName(calls, "Build")).toBe(names.find((it) => !taken.includes(it)) ?? "Build 5");
  });
});
