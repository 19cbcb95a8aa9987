import fc from "fast-check";
import { expect, test } from "vitest";
import { awkwardKey, awkwardText, digits, forAll, jsonValue } from "../testing/properties";
import { describeAnswer } from "./words";

const linesOf = (schema: unknown, content: string) =>
  describeAnswer({
    question: { kind: "form", message: "", schema: JSON.stringify(schema) },
    answer: { type: "accept", content },
  }).details;

test("a rule shows every value that it sends, whatever the schema has become", () => {
  const values = fc.array(fc.tuple(awkwardKey, jsonValue)).map((it) => Object.fromEntries(it));
  forAll(fc.tuple(jsonValue, values), ([properties, values]) => {
    const lines = Object.entries(values).map(([name, value]) => {
      const said = value ? "Yes" : "No";
      return `${name}: ${typeof value === "boolean" ? said : JSON.stringify(value)}`;
    });
    expect(linesOf({ properties }, JSON.stringify(values))).toEqual(lines);
  });
});

test("a number stands under its field's title, digit for digit", () => {
  forAll(fc.tuple(awkwardKey, awkwardText, digits), ([name, title, number]) => {
    const schema = { properties: { [name]: { type: "number", title } } };
    expect(linesOf(schema, `{${JSON.stringify(name)}:${number}}`)).toEqual([`${title}: ${number}`]);
  });
});
