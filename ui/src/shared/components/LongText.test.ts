import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { LongText } from "./LongText";

test("the first part does not end in half a character", () => {
  const text = `a${"😀".repeat(10_000)}`;
  const page = renderToStaticMarkup(createElement(LongText, { text }));
  expect(page).toContain(`>a${"😀".repeat(9999)}<`);
});
