import fc from "fast-check";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { awkwardText, forAll } from "../../testing/properties";
import { Address } from "./Address";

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
