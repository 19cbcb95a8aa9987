import fc from "fast-check";
import { expect, test } from "vitest";
import { awkwardText, forAll, jsonValue, visibleText } from "../../../testing/properties";
import { describePreferences } from "./preferences";

test("the limit keeps its digits, and only hints with a name are listed", () => {
  const limit = fc.bigInt({ min: 1n, max: 2n ** 64n });
  const names = fc.array(visibleText.filter(Boolean), { minLength: 1, maxLength: 3 });
  forAll(fc.tuple(limit, names), ([limit, names]) => {
    const hints = names.flatMap((name) => [{ name }, { name: 7 }, name, null]);
    const request = `{"maxTokens":${limit},"modelPreferences":${JSON.stringify({ hints })}}`;
    expect(describePreferences(request)).toBe(
      `at most ${limit} tokens, and a model like ${names.join(" or ")}`,
    );
  });
});

test("any request is described in a short line", () => {
  const long = awkwardText.map((it) => it.repeat(100));
  const hints = fc.oneof(fc.array(fc.record({ name: fc.oneof(long, jsonValue) })), jsonValue);
  const request = fc.record({
    maxTokens: fc.oneof(long, jsonValue),
    modelPreferences: fc.oneof(fc.record({ hints }), jsonValue),
  });
  forAll(fc.oneof(request, jsonValue), (request) => {
    expect(describePreferences(JSON.stringify(request)).length).toBeLessThan(300);
  });
});
