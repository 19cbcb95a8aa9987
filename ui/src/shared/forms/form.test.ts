import { describe, expect, test } from "vitest";
import { parseJson, writeJson } from "../json/values";
import { finish, fits, type GroupDraft, startGroup, TypedJson, typedNumber } from "./draft";
import { packDraft, unpackDraft } from "./pack";
import { type Field, readSchema } from "./schema";

function form(properties: object, rest: object = {}) {
  return readSchema(parseJson(JSON.stringify({ type: "object", properties, ...rest })));
}

function fieldOf(schema: unknown, rest: object = {}): Field {
  const [first] = form({ it: schema }, rest);
  if (!first) throw new Error("the form has no field");
  return first.field;
}

function sent(properties: ReturnType<typeof form>, typed: GroupDraft = {}): string {
  return writeJson(finish(properties, { ...startGroup(properties), ...typed }).value);
}

function size(field: Field): number {
  if (field.kind === "list") return 1 + size(field.item);
  if (field.kind !== "group") return 1;
  return field.properties.reduce((sum, property) => sum + size(property.field), 1);
}

describe("reading a schema", () => {
  const titled = [{ const: "a", title: "Alpha" }];
  test.each([
    [{ enum: ["a"] }, "choice", "a"],
    [{ enum: ["a"], enumNames: ["Alpha"] }, "choice", "Alpha"],
    [{ oneOf: titled }, "choice", "Alpha"],
    [{ anyOf: [...titled, { type: "null" }] }, "choice", "Alpha"],
    [{ type: "array", items: { enum: ["a"] } }, "choices", "a"],
    [{ type: "array", items: { anyOf: titled } }, "choices", "Alpha"],
  ])("%j shows titles and holds values", (schema, kind, title) => {
    expect(fieldOf(schema)).toMatchObject({ kind, options: [{ value: "a", title }] });
  });

  test.each([
    { anyOf: [{ type: "string" }, { type: "null" }], default: null },
    { type: ["string", "null"] },
  ])("%j is text that may be null", (schema) => {
    expect(fieldOf(schema)).toMatchObject({ kind: "text", nullable: true });
    expect(sent(form({ note: schema }), { note: "typed" })).toBe('{"note":"typed"}');
    expect(sent(form({ note: schema }))).toBe("{}");
  });

  test("a reference finds a sibling or a definition, and keeps its own title", () => {
    const properties = form(
      {
        a: { type: "boolean" },
        b: { $ref: "#/properties/a" },
        c: { $ref: "#/$defs/x~1y", title: "C" },
      },
      { $defs: { "x/y": { type: "integer", title: "X" } } },
    );
    expect(properties.map(({ field }) => [field.kind, field.title])).toEqual([
      ["boolean", undefined],
      ["boolean", undefined],
      ["number", "C"],
    ]);
  });

  test("a schema that refers to itself many times stays small", () => {
    const names = [..."abcdefghij"];
    const properties = Object.fromEntries(names.map((name) => [name, { $ref: "#/$defs/node" }]));
    const field = fieldOf(
      { $ref: "#/$defs/node" },
      { $defs: { node: { properties, required: names } } },
    );
    expect(field.kind).toBe("group");
    expect(size(field)).toBeLessThan(1000);
  });

  test("a field that fans out leaves room for the fields after it", () => {
    const branch = { $ref: "#/$defs/filter" };
    const filter = { properties: { left: branch, right: branch, unless: branch } };
    const tags = { type: "array", items: { type: "string" } };
    const properties = form({ first: branch, second: branch, tags }, { $defs: { filter } });
    expect(properties.map(({ field }) => field.kind)).toEqual(["group", "group", "list"]);
  });

  test.each([
    true,
    { $ref: "#/properties/it" },
    { $ref: "other.json#/a" },
    { $ref: "#/%" },
    { type: "object" },
    { anyOf: [{ type: "string" }, { type: "integer" }] },
  ])("%j is written as JSON", (schema) => {
    expect(fieldOf(schema).kind).toBe("json");
  });
});

describe("what a form sends", () => {
  test("defaults, and nothing for what is optional and untouched or cleared", () => {
    const properties = form({
      name: { type: "string", default: "x" },
      count: { type: "integer" },
      tags: { type: "array", items: { type: "string" } },
      flag: { type: "boolean" },
      more: { properties: { inner: { type: "string", default: "y" } } },
    });
    expect(sent(properties, { count: typedNumber(" ") })).toBe('{"name":"x"}');
  });

  test("unset, empty and null are three things", () => {
    const text = { type: ["string", "null"] };
    const properties = form(
      { blank: text, unset: text, empty: text, none: text },
      { required: ["blank"] },
    );
    expect(sent(properties, { empty: "", none: null })).toBe('{"blank":"","empty":"","none":null}');
  });

  test("a number keeps its digits, and what is no number is left for the engine to fault", () => {
    const properties = form({ n: { type: "integer" } });
    expect(sent(properties, { n: typedNumber("9007199254740993") })).toBe('{"n":9007199254740993}');
    expect(sent(properties, { n: typedNumber("-.5") })).toBe('{"n":-0.5}');
    expect(sent(properties, { n: typedNumber("12x") })).toBe('{"n":"12x"}');
  });

  test("an object that holds a list of objects is sent as such", () => {
    const item = { properties: { sku: { type: "string" } }, required: ["sku"] };
    const order = { properties: { lines: { type: "array", items: item } } };
    const typed = { order: { lines: [{ sku: "A" }, {}] } };
    expect(sent(form({ order }), typed)).toBe('{"order":{"lines":[{"sku":"A"},{"sku":""}]}}');
  });

  test("keys that the schema does not name are kept, and inherited ones are not invented", () => {
    const properties = form({ constructor: { type: "string" } });
    expect(writeJson(finish(properties, { extra: true }).value)).toBe('{"extra":true}');
  });

  test("typed JSON is sent as a value, or faulted at its field", () => {
    const properties = form({ "a/b": {} });
    expect(sent(properties, { "a/b": new TypedJson("[1.10]") })).toBe('{"a/b":[1.10]}');
    const { unreadable } = finish(properties, { "a/b": new TypedJson("[1") });
    expect(unreadable.map(({ pointer }) => pointer)).toEqual(["/a~1b"]);
  });

  test("a value that a control would misrepresent does not fit it", () => {
    expect(fits(fieldOf({ type: "integer" }), "12")).toBe(false);
    expect(fits(fieldOf({ enum: ["a"] }), "b")).toBe(false);
    expect(fits(fieldOf({ enum: [1] }), typedNumber("1"))).toBe(true);
  });
});

test("a half-filled form comes back from text as it was", () => {
  const draft = {
    id: typedNumber("9007199254740993"),
    digits: "12",
    raw: new TypedJson("[1,"),
    lines: [undefined, { note: null, gift: false, name: "" }],
  };
  expect(unpackDraft(packDraft(draft))).toStrictEqual(draft);
});
