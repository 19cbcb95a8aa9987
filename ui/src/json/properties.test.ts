import fc from "fast-check";
import { expect, test } from "vitest";
import { asAscii, forAll, jsonValue, textOf, writtenJson } from "../testing/properties";
import {
  ancestorsOf,
  findRows,
  jsonAt,
  type Outline,
  outlineJson,
  partnerOf,
  pathTo,
  searchPattern,
  unfoldedRows,
} from "./outline";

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
