import fc from "fast-check";
import { expect, test } from "vitest";
import type { Question } from "../../backend";
import { awkwardKey, awkwardText, digits, forAll, jsonValue } from "../../testing/properties";
import { describeAnswer } from "./words";

test("a form's answer reads with the form's titles, and keeps its digits", () => {
  const titled = [
    { const: "eu", title: "Europe" },
    { const: "as", title: "Asia" },
  ];
  const properties = {
    home: { title: "Home", oneOf: titled },
    regions: { type: "array", items: { anyOf: titled } },
    go: { type: "boolean", title: "Go on" },
  };
  const question: Question = { kind: "form", message: "", schema: JSON.stringify({ properties }) };
  const content = '{"home":"as","regions":["eu","as"],"go":false,"id":9007199254740993,"note":""}';

  expect(describeAnswer({ question, answer: { type: "accept", content } }).details).toEqual([
    "Home: Asia",
    "regions: Europe, Asia",
    "Go on: No",
    "id: 9007199254740993",
    'note: ""',
  ]);
});

test("declining reads as the button that was pressed", () => {
  const answer = { type: "decline" } as const;
  const call: Question = { kind: "call", tool: "deploy", arguments: "{}" };
  expect(describeAnswer({ question: { kind: "roots" }, answer }).verdict).toBe("Share nothing");
  expect(describeAnswer({ question: call, answer }).verdict).toBe("Decline");
});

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
