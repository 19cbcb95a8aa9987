import fc from "fast-check";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { isJson } from "../json/outline";
import { awkwardText, forAll, jsonValue, textOf } from "../testing/properties";
import { Address } from "./Address";
import { readBlocks } from "./blocks";
import { loadParser, Markdown } from "./Markdown";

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

test("Markdown keeps its words in order, and draws nothing that loads or leads anywhere", async () => {
  await loadParser();
  const signs = textOf(
    ...["\n", "\n\n", "# ", "> ", "- ", "1. ", "    ", "*", "**", "~~", "`", "\n\n---\n\n"],
    ...["\n\n|a|\n|:-|\n|b|\n\n", "<img src=x>", "<script>", "<https://a.example>"],
    ...["[a](javascript:b)", "![a](https://a.example/b.png)", "[a](https://a.example)"],
  );
  const TAG =
    /^<\/?(div|p|h[2-6]|blockquote|[ou]l|li|em|strong|s|code|pre|[bh]r|table|t(head|body|[rhd])|span|bdi|button)( (class|type|title|start|tabindex|data-align)="[^"]*")*\/?>$/;
  forAll(fc.array(signs, { maxLength: 6 }), (signs) => {
    const text = signs.map((it, index) => `${it}word${index} `).join("");
    const html = renderToStaticMarkup(createElement(Markdown, { text }));
    expect(html).toMatch(/^<div class="markdown">/);
    expect(html.match(/word\d/g)).toEqual(text.match(/word\d/g));
    for (const [tag] of html.matchAll(/<[^>]*>/g)) expect(tag).toMatch(TAG);
  });
});

test("an address can be opened just if it is on the web and has no login", () => {
  const parts = fc.tuple(
    fc.constantFrom("http://", "HTTPS://", "file://", "javascript://", "ftp://", "//", ""),
    fc.constantFrom("", "bank.example@", ":key@"),
    fc.constantFrom("a.example", "bänk.example", "[::1]:8443"),
    awkwardText,
  );
  forAll(parts, ([scheme, login, host, path]) => {
    const address = `${scheme}${login}${host}/${path}`;
    const html = renderToStaticMarkup(createElement(Address, { address }));
    const opens = /^http/i.test(scheme) && login === "";
    expect(html).toMatch(opens ? /^<button [ -~]+$/ : /^<bdi>/);
  });
});
