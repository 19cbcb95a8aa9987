import fc from "fast-check";
import { expect, test } from "vitest";
import { awkwardText, forAll, textOf } from "../../testing/properties";
import { splitAtHost } from "./address";

test("the part of an address that is stressed is the host that a browser would go to", () => {
  const hosts = ["bank.example", "bänk.example", "127.0.0.1", "[::1]"];
  const decoy = fc.oneof(textOf(...hosts, ..."@:/?#\\"), awkwardText);
  const address = fc.record({
    origin: fc.tuple(
      fc.constantFrom("http", "https"),
      fc.constantFrom(...hosts),
      fc.constantFrom("", ":8443"),
    ),
    parts: fc.record(
      { username: decoy, password: decoy, pathname: decoy, search: decoy, hash: decoy },
      { requiredKeys: [] },
    ),
  });
  forAll(address, ({ origin: [scheme, host, port], parts }) => {
    const url = Object.assign(new URL(`${scheme}://${host}${port}`), parts);
    const [before, after] = splitAtHost(url.href, url.hostname);
    expect(before + url.hostname + after).toBe(url.href);
    expect(new URL(`${before}other.example${after}`).hostname).toBe("other.example");
  });
});

test.each([
  ["https://example.com:8443/a@b", "example.com", "https://", ":8443/a@b"],
  ["https://example.com@example.com/", "example.com", "https://example.com@", "/"],
  ["https://bank.example:x@other.example/", "other.example", "https://bank.example:x@", "/"],
  ["http://[::1]/", "[::1]", "http://", "/"],
])("the host of %s is stressed where it stands", (url, host, before, after) => {
  expect(splitAtHost(url, host)).toEqual([before, after]);
});
