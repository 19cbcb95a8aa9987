import { expect, test } from "vitest";
import {
  findRows,
  jsonAt,
  outlineJson,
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
