import fc from "fast-check";
import { expect, test } from "vitest";
import {
  asAscii,
  awkwardKey,
  awkwardText,
  digits,
  forAll,
  textOf,
  writtenJson,
} from "../testing/properties";
import { splitAtHost } from "./address";
import { exactJson } from "./exactJson";

test("what is laid out for approval means the same, and hides nothing", () => {
  forAll(writtenJson, ({ value, json }) => {
    const shown = exactJson(json);
    expect(JSON.stringify(JSON.parse(shown))).toBe(JSON.stringify(value));
    expect(shown.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u);
    expect(exactJson(shown)).toBe(shown);
  });
});

test("its layout is that of JSON.stringify, however it was spaced", () => {
  forAll(writtenJson, ({ value, json }) => {
    expect(exactJson(asAscii(json))).toBe(asAscii(JSON.stringify(value, null, 2)));
  });
});

test("every digit and every repeat of a key is kept", () => {
  forAll(fc.tuple(awkwardKey, fc.array(digits, { minLength: 1 })), ([name, numbers]) => {
    const members = numbers.map((it) => `${asAscii(JSON.stringify(name))}: ${it}`);
    expect(exactJson(`{${members.join()}}`)).toBe(`{\n  ${members.join(",\n  ")}\n}`);
  });
});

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
