import fc from "fast-check";
import { expect, test } from "vitest";
import { awkwardText, forAll, jsonValue } from "../../../testing/properties";
import { preview } from "./preview";

test("a preview is the start of the payload in whole characters, whatever the id holds", () => {
  const frames = fc.record({
    id: fc.oneof(awkwardText, fc.constant('"params":{')),
    part: fc.constantFrom("params", "result", "error"),
    payload: fc.record({ text: awkwardText.map((it) => it.repeat(20)), more: jsonValue }),
  });
  forAll(frames, ({ id, part, payload }) => {
    const body = JSON.stringify({ jsonrpc: "2.0", id, [part]: payload });
    const rest = `${JSON.stringify(payload).slice(1)}}`;
    expect(preview(body)).toBe([...rest].slice(0, 120).join(""));
  });
});
