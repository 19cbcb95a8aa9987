import fc from "fast-check";
import { expect, test } from "vitest";
import { asAscii, awkwardKey, digits, forAll, writtenJson } from "../../testing/properties";
import { exactJson, exactMembers, plainOrExact } from "./exactJson";

test("it is laid out as JSON usually is", () => {
  const value = { a: [1, { b: null }, [], {}], 'say "{,}"': "back\\", c: true };
  expect(exactJson(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2));
  expect(exactJson(JSON.stringify(value, null, 8))).toBe(JSON.stringify(value, null, 2));
});

test("nothing that a parser would round or drop goes missing", () => {
  const json = '{"n":9007199254740993,"n":1.10,"__proto__":{"force":true}}';
  expect(exactJson(json).replace(/\s/g, "")).toBe(json);
});

test("characters that cannot be seen are written out, and mean the same", () => {
  const text = "é\u202egpj.\u200bexe\u{e0041}";
  const shown = exactJson(JSON.stringify(text));
  expect(shown).toBe('"é\\u202egpj.\\u200bexe\\udb40\\udc41"');
  expect(JSON.parse(shown)).toBe(text);
});

test("a string of megabytes is kept whole", () => {
  const json = JSON.stringify("a line\n".repeat(300_000));
  expect(exactJson(json)).toHaveLength(json.length);
});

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

test("an object's members are split at its own commas only", () => {
  expect(
    exactMembers('{"a":{"b":[1,{}],"c":"},"},"__proto__":18446744073709551615,"e":[]}'),
  ).toEqual([
    ['"a"', '{"b":[1,{}],"c":"},"}'],
    ['"__proto__"', "18446744073709551615"],
    ['"e"', "[]"],
  ]);
  expect(exactMembers("{}")).toEqual([]);
});

test("a string loses its quotes only where it cannot pass for another value", () => {
  for (const text of ["staging", "select 1\nfrom a", "1.2.x", String.raw`C:\new`]) {
    expect(plainOrExact(JSON.stringify(text))).toBe(text);
  }
  for (const text of ["", "false", "-1.5e3", "[]", '"a"', "a ", "a\tb"]) {
    expect(plainOrExact(JSON.stringify(text))).toBe(JSON.stringify(text));
  }
  expect(plainOrExact('"a\u202eb"')).toBe(String.raw`"a\u202eb"`);
});
