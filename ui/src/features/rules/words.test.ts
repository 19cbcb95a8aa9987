import fc from "fast-check";
import { expect, test } from "vitest";
import type { Question } from "../../backend";
import type { Property } from "../../shared/forms/fields";
import { optional } from "../../testing/fields";
import { awkwardKey, awkwardText, digits, forAll, jsonValue } from "../../testing/properties";
import { describeAnswer } from "./words";

test("a form's answer reads with the form's titles, and keeps its digits", () => {
  const options = [
    { value: "eu", title: "Europe" },
    { value: "as", title: "Asia" },
  ];
  const fields = [
    optional("home", { kind: "choice", options, title: "Home" }),
    optional("regions", { kind: "choices", options }),
    optional("go", { kind: "boolean", title: "Go on" }),
  ];
  const content = '{"home":"as","regions":["eu","as"],"go":false,"id":9007199254740993,"note":""}';

  expect(linesOf(fields, content)).toEqual([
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
  expect(describeAnswer({ question: { kind: "roots" }, answer }, []).verdict).toBe("Share nothing");
  expect(describeAnswer({ question: call, answer }, []).verdict).toBe("Decline");
});

const linesOf = (fields: Property[], content: string) =>
  describeAnswer(
    { question: { kind: "form", message: "", schema: "{}" }, answer: { type: "accept", content } },
    fields,
  ).details;

test("a rule shows every value that it sends, whatever the schema has become", () => {
  const values = fc.array(fc.tuple(awkwardKey, jsonValue)).map((it) => Object.fromEntries(it));
  forAll(fc.tuple(fc.array(awkwardKey), values), ([names, values]) => {
    const lines = Object.entries(values).map(([name, value]) => {
      const said = value ? "Yes" : "No";
      return `${name}: ${typeof value === "boolean" ? said : JSON.stringify(value)}`;
    });
    expect(
      linesOf(
        names.map((name) => optional(name, { kind: "text" })),
        JSON.stringify(values),
      ),
    ).toEqual(lines);
  });
});

test("a number stands under its field's title, digit for digit", () => {
  forAll(fc.tuple(awkwardKey, awkwardText, digits), ([name, title, number]) => {
    const fields = [optional(name, { kind: "number", whole: false, title })];
    expect(linesOf(fields, `{${JSON.stringify(name)}:${number}}`)).toEqual([`${title}: ${number}`]);
  });
});
