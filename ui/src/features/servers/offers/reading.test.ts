import { expect, test } from "vitest";
import type { Offer } from "../../../backend";
import { argumentsOf, readingOf } from "./reading";

const template: Offer = {
  kind: "template",
  key: "repo://{owner}/{+path}/{owner}{?ref,depth:2}",
  title: null,
  description: null,
  mime: null,
  arguments: [],
  declaration: "{}",
};

test("a template's variables are its fields, each once", () => {
  expect(argumentsOf(template).map((it) => [it.name, it.required])).toEqual([
    ["owner", true],
    ["path", true],
    ["ref", false],
    ["depth", false],
  ]);
});

test("a value stays one part of the URI, and an empty one is left out", () => {
  expect(readingOf(template, { owner: "a/b?c", path: "x/y z", ref: "", depth: "1" })).toEqual({
    type: "resource",
    uri: "repo://a%2Fb%3Fc/x/y%20z/a%2Fb%3Fc?depth=1",
  });
});
