import { expect, test } from "vitest";
import { safeFileName } from "../lib/text";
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
