import fc from "fast-check";
import { expect, test } from "vitest";
import { isJson } from "../json/outline";
import { awkwardText, forAll, jsonValue } from "../testing/properties";
import { readBlocks } from "./blocks";

test("every item of a result becomes one block, however malformed", () => {
  const loose = fc.oneof(awkwardText, jsonValue);
  const mimeType = fc.oneof(fc.constantFrom("image/png", "text/plain", "text/markdown"), loose);
  const members = { text: loose, data: loose, blob: loose, uri: loose, mimeType };
  const item = fc.record(
    {
      ...members,
      type: fc.constantFrom("text", "image", "audio", "resource", "resource_link", "new"),
      resource: fc.record(members, { requiredKeys: [] }),
    },
    { requiredKeys: ["type"] },
  );
  forAll(fc.array(fc.oneof(item, jsonValue), { maxLength: 4 }), (content) => {
    expect(readBlocks(JSON.stringify({ content }))).toHaveLength(content.length);
  });
});

test("text is shown as it was sent, and as JSON only if it is JSON", () => {
  forAll(
    fc.oneof(
      awkwardText,
      jsonValue.map((it) => JSON.stringify(it)),
    ),
    (text) => {
      const [block] = readBlocks(JSON.stringify({ content: [{ type: "text", text }] }));
      expect(block).toMatchObject({ type: "text", text });
      if (!isJson(text)) expect(block).not.toMatchObject({ format: "json" });
    },
  );
});

test("a blob that claims to be text keeps every byte", () => {
  const encode = (text: string) => new TextEncoder().encode(text);
  const base64 = (bytes: Uint8Array) => btoa(String.fromCharCode(...bytes));
  forAll(fc.oneof(fc.uint8Array(), awkwardText.map(encode)).map(base64), (blob) => {
    const [block] = readBlocks(
      JSON.stringify({ contents: [{ uri: "a", mimeType: "text/plain", blob }] }),
    );
    const kept =
      block?.type === "text" ? base64(encode(block.text)) : block?.type === "binary" && block.data;
    expect(kept).toBe(blob);
  });
});
