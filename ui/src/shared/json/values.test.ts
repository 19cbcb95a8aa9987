import fc from "fast-check";
import { expect, test } from "vitest";
import { awkwardKey, digits, forAll, jsonValue, writtenJson } from "../../testing/properties";
import { isJson } from "./outline";
import { at, parseJson, prettyJson, tryParseJson, writeJson } from "./values";

test("JSON is read and written as JavaScript does", () => {
  forAll(writtenJson, ({ value, json }) => {
    expect(writeJson(parseJson(json))).toBe(JSON.stringify(value));
    expect(prettyJson(json)).toBe(JSON.stringify(value, null, 2));
  });
});

test("a number keeps its digits", () => {
  forAll(digits, (number) => expect(writeJson(parseJson(`[${number}]`))).toBe(`[${number}]`));
});

test("damaged JSON is refused just where JavaScript refuses it", () => {
  const damage = fc.constantFrom("", ...'"\\,:[]{}0.e- \n');
  forAll(fc.tuple(jsonValue, fc.nat(), damage), ([value, place, damage]) => {
    const letters = [...JSON.stringify(value)];
    const json = letters.with(place % letters.length, damage).join("");
    expect(tryParseJson(json) !== undefined).toBe(isJson(json));
  });
});

test("only an object's own members are found", () => {
  forAll(fc.tuple(awkwardKey, awkwardKey, digits), ([name, other, number]) => {
    const object = parseJson(`{${JSON.stringify(name)}:${number}}`);
    expect(String(at(object, other))).toBe(other === name ? number : "undefined");
    expect(at(at(object, name), other)).toBeUndefined();
  });
});
