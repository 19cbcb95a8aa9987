import fc from "fast-check";
import { expect, test } from "vitest";
import { aField, optional } from "../../testing/fields";
import { awkwardKey, awkwardText, digits, forAll, jsonValue } from "../../testing/properties";
import { parseJson, writeJson } from "../json/values";
import {
  type Draft,
  finish,
  fits,
  type GroupDraft,
  isGroup,
  member,
  startGroup,
  TypedJson,
  typedNumber,
} from "./draft";
import type { Field, Property } from "./fields";
import { packDraft, unpackDraft } from "./pack";

const membersOf = <Value>(value: fc.Arbitrary<Value>, minLength = 0) =>
  fc
    .array(fc.tuple(awkwardKey, value), { minLength, maxLength: 3 })
    .map((it) => Object.fromEntries(it));

/** A field, and a value that it allows. */
type Typed = { field: Field; value: unknown };
type Form = { properties: Property[]; value: unknown };

const { form } = fc.letrec<{ typed: Typed; form: Form }>((tie) => ({
  typed: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(
      awkwardText.map((value): Typed => ({ field: aField({ kind: "text" }), value })),
      fc
        .integer()
        .map((value): Typed => ({ field: aField({ kind: "number", whole: true }), value })),
      fc.boolean().map((value): Typed => ({ field: aField({ kind: "boolean" }), value })),
      jsonValue.map((value): Typed => {
        const options = ["other", parseJson(JSON.stringify(value))].map((value) => ({
          value,
          title: "",
        }));
        return { field: aField({ kind: "choice", options }), value };
      }),
    ),
    tie("typed").map(
      ({ field, value }): Typed => ({
        field:
          field.kind === "choice"
            ? { ...field, kind: "choices" }
            : aField({ kind: "list", item: field }),
        value: [value],
      }),
    ),
    tie("form").map(
      ({ properties, value }): Typed => ({ field: aField({ kind: "group", properties }), value }),
    ),
  ),
  form: membersOf(tie("typed"), 1).map((members) => ({
    properties: Object.entries(members).map(([name, { field }]) => ({
      name,
      required: true,
      field,
    })),
    value: Object.fromEntries(Object.entries(members).map(([name, { value }]) => [name, value])),
  })),
}));

const { draft } = fc.letrec<{ draft: Draft }>((tie) => ({
  draft: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(
      fc.constantFrom(undefined, null, true),
      awkwardText,
      digits.map(typedNumber),
      awkwardText.map((text) => new TypedJson(text)),
    ),
    fc.array(tie("draft"), { maxLength: 3 }),
    membersOf(tie("draft")),
  ),
}));

test("a value that a schema allows fits its controls, and is sent as it came", () => {
  forAll(form, ({ properties, value }) => {
    const draft = parseJson(JSON.stringify(value)) as GroupDraft;
    for (const { name, field } of properties) expect(fits(field, member(draft, name))).toBe(true);
    expect(writeJson(finish(properties, draft).value)).toBe(JSON.stringify(value));
  });
});

test("a form that was left alone holds nothing unreadable", () => {
  forAll(form, ({ properties }) => {
    expect(finish(properties, startGroup(properties)).unreadable).toEqual([]);
  });
});

// A server can change a tool's schema while its form is open.
test("typed JSON is sent as its value, at any depth and under any schema", () => {
  forAll(fc.tuple(form, awkwardKey, jsonValue), ([{ properties }, name, value]) => {
    const json = JSON.stringify(value);
    const sent = (it: Draft) => writeJson(finish(properties, { [name]: [{ [name]: it }] }).value);
    expect(sent(new TypedJson(json))).toBe(sent(parseJson(json)));
  });
});

test("a typed number is sent digit for digit, and can be typed a key at a time", () => {
  const properties = [optional("n", { kind: "number", whole: false })];
  forAll(digits, (number) => {
    const n = [...number].reduce<Draft>((shown, key) => typedNumber(`${shown}${key}`), "");
    expect(writeJson(finish(properties, { n }).value)).toBe(`{"n":${number}}`);
  });
});

test("any draft comes back from text as it was", () => {
  // Spelled out, since a member named `constructor` misleads a comparison of objects.
  const spell = (it: Draft): unknown => {
    if (Array.isArray(it)) return it.map(spell);
    if (isGroup(it))
      return { members: Object.entries(it).map(([name, member]) => [name, spell(member)]) };
    return it;
  };
  forAll(draft, (draft) => {
    expect(spell(unpackDraft(packDraft(draft)) as Draft)).toStrictEqual(spell(draft));
  });
});
