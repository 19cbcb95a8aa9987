import fc from "fast-check";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { forAll, textOf } from "../../testing/properties";
import { loadParser, Markdown } from "./Markdown";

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
