import { describe, expect, test } from "vitest";
import { aField, aSentField, optional, required } from "../../testing/fields";
import { parseJson, writeJson } from "../json/values";
import { finish, fits, type GroupDraft, startGroup, TypedJson, typedNumber } from "./draft";
import { type Property, withValues } from "./fields";
import { packDraft, unpackDraft } from "./pack";

function sent(properties: Property[], typed: GroupDraft = {}): string {
  return writeJson(finish(properties, { ...startGroup(properties), ...typed }).value);
}

const text = { kind: "text" } as const;
const integer = { kind: "number", whole: true } as const;

test("the engine's defaults and options keep their digits, at any depth", () => {
  const large = "18446744073709551615";
  const options = [
    { value: large, title: null },
    { value: '"a"', title: null },
    { value: '"b"', title: "Beta" },
  ];
  const id = {
    name: "id",
    required: true,
    field: aSentField({ kind: "choice", options }, { default: large }),
  };
  const properties = withValues([
    { name: "order", required: true, field: aSentField({ kind: "group", properties: [id] }) },
  ]);
  expect(sent(properties)).toBe(`{"order":{"id":${large}}}`);
  expect(withValues([id])[0]?.field).toMatchObject({
    options: [{ title: large }, { title: "a" }, { title: "Beta" }],
  });
});

describe("what a form sends", () => {
  test("defaults, and nothing for what is optional and untouched or cleared", () => {
    const properties = [
      optional("name", { ...text, default: "x" }),
      optional("note", { ...text, nullable: true, default: null }),
      optional("count", integer),
      optional("tags", { kind: "list", item: aField(text) }),
      optional("flag", { kind: "boolean" }),
      optional("more", {
        kind: "group",
        properties: [optional("inner", { ...text, default: "y" })],
      }),
    ];
    expect(sent(properties, { count: typedNumber(" ") })).toBe('{"name":"x"}');
  });

  test("unset, empty and null are three things", () => {
    const others = ["unset", "empty", "none"].map((name) =>
      optional(name, { ...text, nullable: true }),
    );
    const properties = [required("blank", { ...text, nullable: true }), ...others];
    expect(sent(properties, { empty: "", none: null })).toBe('{"blank":"","empty":"","none":null}');
  });

  test("a number keeps its digits, and what is no number is left for the engine to fault", () => {
    const properties = [optional("n", integer)];
    expect(sent(properties, { n: typedNumber("9007199254740993") })).toBe('{"n":9007199254740993}');
    expect(sent(properties, { n: typedNumber("-.5") })).toBe('{"n":-0.5}');
    expect(sent(properties, { n: typedNumber("12x") })).toBe('{"n":"12x"}');
  });

  test("an object that holds a list of objects is sent as such", () => {
    const item = aField({ kind: "group", properties: [required("sku", text)] });
    const order = optional("order", {
      kind: "group",
      properties: [optional("lines", { kind: "list", item })],
    });
    const typed = { order: { lines: [{ sku: "A" }, {}] } };
    expect(sent([order], typed)).toBe('{"order":{"lines":[{"sku":"A"},{"sku":""}]}}');
  });

  test("keys that the schema does not name are kept, and inherited ones are not invented", () => {
    expect(writeJson(finish([optional("constructor", text)], { extra: true }).value)).toBe(
      '{"extra":true}',
    );
  });

  test("typed JSON is sent as a value, or faulted at its field", () => {
    const properties = [optional("a/b", { kind: "json" })];
    expect(sent(properties, { "a/b": new TypedJson("[1.10]") })).toBe('{"a/b":[1.10]}');
    const { unreadable } = finish(properties, { "a/b": new TypedJson("[1") });
    expect(unreadable.map(({ pointer }) => pointer)).toEqual(["/a~1b"]);
  });

  test("a value that a control would misrepresent does not fit it", () => {
    const choice = (json: string) =>
      aField({ kind: "choice", options: [{ value: parseJson(json), title: json }] });
    expect(fits(aField(integer), "12")).toBe(false);
    expect(fits(choice('"a"'), "b")).toBe(false);
    expect(fits(choice("1"), typedNumber("1"))).toBe(true);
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
