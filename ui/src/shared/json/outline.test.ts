import fc from "fast-check";
import { expect, test } from "vitest";
import { asAscii, forAll, jsonValue, textOf, writtenJson } from "../../testing/properties";
import {
  ancestorsOf,
  findRows,
  jsonAt,
  type Outline,
  outlineJson,
  partnerOf,
  pathTo,
  readRow,
  searchPattern,
  unfoldedRows,
} from "./outline";

const indented = (json: string) => jsonAt(outlineJson(json), 0);

test.each([
  [{ a: [1, { b: null }, [], {}], 'q"uote:': "x\\", "": [[true]], z: '{"[,]' }],
  [["a", "b: c", { "a,": "," }]],
  ["text"],
  [-1.5],
  [{}],
])("%j is indented as JSON.stringify does, however it was spaced", (value) => {
  const wanted = JSON.stringify(value, null, 2);
  expect(indented(JSON.stringify(value))).toBe(wanted);
  expect(indented(` ${JSON.stringify(value, null, "\t").replace("[]", "[ \n]")}\r\n`)).toBe(wanted);
});

test("digits, the order of keys and repeated keys stay", () => {
  const { text } = outlineJson('{"b":18446744073709551615,"2":1.10,"b":1e400}');
  expect(text).toBe('{\n"b": 18446744073709551615,\n"2": 1.10,\n"b": 1e400\n}');
});

test("escaped letters become readable, and nothing else does", () => {
  expect(indented(String.raw`"\u00e9 \ud83d\ude00 \\u00e9 \u202e \u0022 \ud83d"`)).toBe(
    String.raw`"é 😀 \\u00e9 \u202e \u0022 \ud83d"`,
  );
});

const ORDERS = outlineJson('{"orders":[{"id":1},{"id":2,"a b":"X.y x.y"}],"n":"x-y"}');

test("a search takes its words literally, in any case, and finds each row once", () => {
  const found = findRows(ORDERS, searchPattern("x.y"));
  expect(found.map((row) => pathTo(ORDERS, row))).toEqual(['.orders[1]["a b"]']);
  expect(findRows(ORDERS, searchPattern('"id": 2'))).toHaveLength(1);
});

test("a folded row hides what it holds, and can still be copied whole", () => {
  const folded = new Uint8Array(ORDERS.depths.length).with(1, 1);
  const keys = [...unfoldedRows(ORDERS, folded)].map((row) => readRow(ORDERS, row).key);
  expect(keys).toEqual(["", '"orders"', '"n"', ""]);
  expect(jsonAt(ORDERS, 2)).toBe('{\n  "id": 1\n}');
});

test("a bottomless nest takes no stack, and room in proportion", () => {
  const depth = 50_000;
  const text = indented("[".repeat(depth) + "]".repeat(depth));
  expect(text.replace(/\s/g, "")).toHaveLength(2 * depth);
  expect(text.length).toBeLessThan(300 * depth);
});

/** Each value's path as jq writes it, and its JSON, in the order of the document. */
function walk(value: unknown, path = ""): [string, string][] {
  const step = (key: string) => {
    if (Array.isArray(value)) return `[${key}]`;
    return /^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
  };
  const members = typeof value === "object" && value !== null ? Object.entries(value) : [];
  return [
    [path.startsWith(".") ? path : `.${path}`, JSON.stringify(value, null, 2)],
    ...members.flatMap(([key, member]) => walk(member, path + step(key))),
  ];
}

const rowsOf = (outline: Outline) => [...outline.depths.keys()];
const valueRows = (outline: Outline) =>
  rowsOf(outline).filter((row) => partnerOf(outline, row) >= row);

test("each value has a row, which knows its path and copies it whole", () => {
  forAll(writtenJson, ({ value, json }) => {
    const outline = outlineJson(json);
    const found = valueRows(outline).map((row) => [pathTo(outline, row), jsonAt(outline, row)]);
    expect(found).toEqual(walk(value));
  });
});

test("making escapes readable changes no value, and brings out nothing unseen", () => {
  forAll(jsonValue, (value) => {
    const shown = jsonAt(outlineJson(asAscii(JSON.stringify(value))), 0);
    expect(JSON.stringify(JSON.parse(shown))).toBe(JSON.stringify(value));
    expect(shown.replaceAll("\n", "")).not.toMatch(/[\p{C}\p{Zl}\p{Zp}]/u);
  });
});

test("a search finds just the rows that hold its words", () => {
  const words = textOf(...'\\.[]{}()*+?^$|":, A0').map((it) => it.slice(0, 2) || "u");
  forAll(fc.tuple(writtenJson, words), ([{ json }, words]) => {
    const outline = outlineJson(json);
    const lines = outline.text.toLowerCase().split("\n");
    const wanted = valueRows(outline).filter((row) => lines[row]?.includes(words.toLowerCase()));
    expect(findRows(outline, searchPattern(words))).toEqual(wanted);
  });
});

test("a row is in sight unless a row that holds it is folded", () => {
  forAll(fc.tuple(writtenJson, fc.infiniteStream(fc.boolean())), ([{ json }, coin]) => {
    const outline = outlineJson(json);
    const folded = Uint8Array.from(rowsOf(outline), (row) =>
      Number(partnerOf(outline, row) > row && coin.next().value),
    );
    const wanted = rowsOf(outline).filter((row) =>
      ancestorsOf(outline, row).every((it) => !folded[it]),
    );
    expect([...unfoldedRows(outline, folded)]).toEqual(wanted);
  });
});
