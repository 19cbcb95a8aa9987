import fc from "fast-check";
import { expect, test } from "vitest";
import { awkwardText, forAll } from "../../../testing/properties";
import { answerLine } from "./inputLines";

test("a shared folder is shown as the path that its URI was made from", () => {
  const steps = fc.array(fc.oneof(awkwardText, fc.constant("%41")), { minLength: 1 });
  forAll(fc.tuple(fc.constantFrom("/home", "C:"), steps), ([start, steps]) => {
    const uri = [`file:///${start.replace("/", "")}`, ...steps.map(encodeURIComponent)].join("/");
    const response = { verdict: "accepted", result: JSON.stringify({ roots: [{ uri }] }) } as const;
    const answered = {
      type: "answered",
      input: "roots",
      by: "person",
      rule: null,
      response,
    } as const;
    expect(answerLine(answered, { kind: "roots" }).code).toBe([start, ...steps].join("/"));
  });
});
