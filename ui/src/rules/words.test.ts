import { expect, test } from "vitest";
import type { Question } from "../backend";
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
