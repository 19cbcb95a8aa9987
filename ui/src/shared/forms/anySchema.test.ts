import fc from "fast-check";
import { expect, test } from "vitest";
import { awkwardKey, awkwardText, digits, forAll, jsonValue } from "../../testing/properties";
import { parseJson, writeJson } from "../json/values";
import {
  childPointer,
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
import { packDraft, unpackDraft } from "./pack";
import { type Field, readSchema } from "./schema";

const read = (schema: unknown) => readSchema(parseJson(JSON.stringify(schema)));
const membersOf = <Value>(value: fc.Arbitrary<Value>, minLength = 0) =>
  fc
    .array(fc.tuple(awkwardKey, value), { minLength, maxLength: 3 })
    .map((it) => Object.fromEntries(it));

/** A schema, the kind of field that it must become, and a value that it allows. */
type Typed = { schema: object; kind: Field["kind"]; value: unknown };

const { typed, object } = fc.letrec<{ typed: Typed; object: Typed }>((tie) => ({
  typed: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(
      awkwardText.map((value): Typed => ({ schema: { type: "string" }, kind: "text", value })),
      fc.integer().map((value): Typed => ({ schema: { type: "integer" }, kind: "number", value })),
      fc.boolean().map((value): Typed => ({ schema: { type: "boolean" }, kind: "boolean", value })),
      jsonValue.map(
        (value): Typed => ({ schema: { enum: ["other", value] }, kind: "choice", value }),
      ),
    ),
    tie("typed").map(
      ({ schema, kind, value }): Typed => ({
        schema: { type: "array", items: schema },
        kind: kind === "choice" ? "choices" : "list",
        value: [value],
      }),
    ),
    tie("object"),
  ),
  object: membersOf(tie("typed"), 1).map((members) => {
    const each = (part: "schema" | "value") =>
      Object.fromEntries(Object.entries(members).map(([name, it]) => [name, it[part]]));
    const schema = { type: "object", properties: each("schema"), required: Object.keys(members) };
    return { schema, kind: "group", value: each("value") };
  }),
}));

/** The keywords in any mix, with references that loop or lead nowhere. */
const { tangled } = fc.letrec((tie) => {
  const several = fc.array(tie("inner"), { maxLength: 3 });
  const keywords = {
    type: fc.constantFrom("object", "array", "string", "null", ["array", "null"], 7),
    properties: membersOf(tie("inner")),
    items: tie("inner"),
    anyOf: several,
    allOf: several,
    required: fc.array(awkwardKey),
  };
  const reference = fc.constantFrom(
    "#",
    "#/items",
    "#/anyOf/0",
    "#/anyOf/length",
    "#/%",
    "#/__proto__",
    "x",
  );
  return {
    inner: fc.oneof(
      { maxDepth: 2 },
      fc.oneof(fc.record({ $ref: reference }), jsonValue),
      tie("tangled"),
    ),
    tangled: fc.record(keywords, { requiredKeys: ["properties"] }),
  };
});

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

function size(field: Field): number {
  if (field.kind === "list") return 1 + size(field.item);
  const inner = field.kind === "group" ? field.properties : [];
  return inner.reduce((sum, it) => sum + size(it.field), 1);
}

test("a field is the same when it is referred to, wrapped, or may be null", () => {
  forAll(fc.tuple(typed, awkwardKey), ([{ schema, kind }, name]) => {
    const $ref = `#/$defs/${encodeURIComponent(childPointer("", name).slice(1))}`;
    const ways = [schema, { $ref }, { allOf: [{ $ref }] }, { anyOf: [{ $ref }, { type: "null" }] }];
    const fields = read({ properties: { ...ways }, $defs: { [name]: schema } }).map(
      (it) => it.field,
    );
    const [plain] = fields;
    expect(plain).toMatchObject({ kind, nullable: false });
    expect(JSON.stringify(fields)).toBe(
      JSON.stringify([plain, plain, plain, { ...plain, nullable: true }]),
    );
  });
});

test("a value that a schema allows fits its controls, and is sent as it came", () => {
  forAll(object, ({ schema, value }) => {
    const properties = read(schema);
    const draft = parseJson(JSON.stringify(value)) as GroupDraft;
    for (const { name, field } of properties) expect(fits(field, member(draft, name))).toBe(true);
    expect(writeJson(finish(properties, draft).value)).toBe(JSON.stringify(value));
  });
});

test("any schema gives a form of bounded size, with a field for each of its properties", () => {
  forAll(tangled, (schema) => {
    const properties = read(schema);
    expect(properties.map(({ name }) => name)).toEqual(Object.keys(schema.properties));
    expect(properties.reduce((sum, it) => sum + size(it.field), 0)).toBeLessThanOrEqual(500);
    expect(finish(properties, startGroup(properties)).unreadable).toEqual([]);
  });
});

// A server can change a tool's schema while its form is open.
test("typed JSON is sent as its value, at any depth and under any schema", () => {
  forAll(fc.tuple(object, awkwardKey, jsonValue), ([{ schema }, name, value]) => {
    const json = JSON.stringify(value);
    const sent = (it: Draft) => writeJson(finish(read(schema), { [name]: [{ [name]: it }] }).value);
    expect(sent(new TypedJson(json))).toBe(sent(parseJson(json)));
  });
});

test("a typed number is sent digit for digit, and can be typed a key at a time", () => {
  const properties = read({ properties: { n: { type: "number" } } });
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
