import fc from "fast-check";
import { expect, test } from "vitest";
import { awkwardText, forAll, jsonValue } from "../../testing/properties";
import { isJson } from "../json/outline";
import { safeFileName } from "../text/text";
import { readBlocks } from "./blocks";

const blocksOf = (...content: unknown[]) => readBlocks(JSON.stringify({ content }));
const withText = (text: string, structured: string) =>
  readBlocks(
    `{"content":[{"type":"text","text":${JSON.stringify(text)}}],"structuredContent":${structured}}`,
  );

test("structured content is left out only where it repeats the text", () => {
  const json = '{"id": 9007199254740993}';
  expect(withText(json, '{"id":9007199254740993}')).toEqual([
    { type: "text", format: "json", text: json },
  ]);
  expect(withText("Done", '{"result":"Done"}')).toHaveLength(1);
  expect(withText(json, '{"id":9007199254740992}')[1]).toMatchObject({
    text: '{\n  "id": 9007199254740992\n}',
    source: { title: "Structured content" },
  });
});

test.each([
  ["[FILE] a", "plain"],
  ["rm *.o __init__.py 2**8 and 3**2", "plain"],
  ["Done.\n## Next", "markdown"],
  ["| a | b |\n|---|---|", "markdown"],
  ["See [this](https://example.com)", "markdown"],
  [" [1]", "json"],
])("%j is read as %s", (text, format) => {
  expect(blocksOf({ type: "text", text })).toEqual([{ type: "text", format, text }]);
});

test("only an image's own type is drawn", () => {
  const image = (mimeType: string) => ({ type: "image", data: "AAAA", mimeType });
  expect(blocksOf(image("image/png"), image("text/html"))).toMatchObject([
    { type: "image", source: { file: "image.png" } },
    { type: "binary" },
  ]);
});

test("a blob is shown as text only if it is text", () => {
  const blob = (blob: string) => ({
    type: "resource",
    resource: { uri: "demo://a/b?c", mimeType: "text/plain; charset=utf-8", blob },
  });
  expect(blocksOf(blob("w6k="), blob("/w=="))).toMatchObject([
    { type: "text", text: "é", source: { file: "b.txt" } },
    { type: "binary", data: "/w==" },
  ]);
});

test("what is unknown or malformed shows as JSON", () => {
  const odd = [{ type: "new" }, { type: "text", text: 5 }, { type: "resource" }, null, "x"];
  expect(blocksOf(...odd)).toMatchObject(
    odd.map((item) => ({ format: "json", text: JSON.stringify(item, null, 2) })),
  );
});

test("content that is no list shows as JSON, with its digits", () => {
  expect(readBlocks('{"content":9007199254740993}')).toMatchObject([{ text: "9007199254740993" }]);
});

test.each([
  ["../../.ssh/config", "ssh-config"],
  ["a\u202egnp.exe", "a-gnp.exe"],
  [`${"x".repeat(999)}.png`, `${"x".repeat(56)}.png`],
  ["..", "result"],
])("the file name %j is made harmless", (name, safe) => {
  expect(safeFileName(name)).toBe(safe);
});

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
