// Reads a JSON Schema as a tree of fields. It judges no value: the engine does that.

import {
  at,
  isObject,
  type JsonObject,
  type JsonValue,
  listAt,
  textAt,
  writeJson,
} from "../json/values";

export type Option = { value: JsonValue; title: string };
export type Property = { name: string; required: boolean; field: Field };

type Shape =
  | { kind: "text"; format?: string }
  | { kind: "number"; whole: boolean }
  | { kind: "boolean" }
  | { kind: "choice"; options: Option[] }
  | { kind: "choices"; options: Option[] }
  | { kind: "list"; item: Field }
  | { kind: "group"; properties: Property[] }
  /** Whatever no other kind can show is written as JSON. */
  | { kind: "json" };

export type Field = Shape & {
  title?: string;
  description?: string;
  default?: JsonValue;
  nullable: boolean;
};

/** A schema can refer to itself, or fan out into millions of fields. Past these it is JSON. */
const MOST_DEPTH = 8;
const MOST_FIELDS = 500;
const MOST_HOPS = 16;

type Reading = { root: JsonValue; fields: number; mostDepth: number };

/** The fields of an object's schema. */
export function readSchema(root: JsonValue): Property[] {
  // As deep as every field can go alike, so that the first does not use up the room of the rest.
  for (let mostDepth = MOST_DEPTH; ; mostDepth--) {
    const reading = { root, fields: 0, mostDepth };
    const properties = readProperties(flatten(root, root).schema, reading, 0);
    if (reading.fields <= MOST_FIELDS || mostDepth === 1) return properties;
  }
}

function readField(written: JsonValue | undefined, reading: Reading, depth: number): Field {
  const { schema, nullable } = flatten(written, reading.root);
  reading.fields += 1;
  return {
    ...readShape(schema, reading, depth),
    title: textAt(schema, "title"),
    description: textAt(schema, "description"),
    default: at(schema, "default"),
    nullable,
  };
}

function readShape(schema: JsonObject, reading: Reading, depth: number): Shape {
  const options = readOptions(schema);
  if (options) return { kind: "choice", options };
  const type = at(schema, "type") ?? (at(schema, "properties") && "object");
  if (type === "string") return { kind: "text", format: textAt(schema, "format") };
  if (type === "integer" || type === "number") return { kind: "number", whole: type === "integer" };
  if (type === "boolean") return { kind: "boolean" };

  if (depth >= reading.mostDepth || reading.fields > MOST_FIELDS) return { kind: "json" };
  if (type === "array" && isObject(at(schema, "items"))) {
    const item = readField(at(schema, "items"), reading, depth + 1);
    return item.kind === "choice"
      ? { kind: "choices", options: item.options }
      : { kind: "list", item };
  }
  const properties = type === "object" ? readProperties(schema, reading, depth + 1) : [];
  return properties.length > 0 ? { kind: "group", properties } : { kind: "json" };
}

function readProperties(schema: JsonObject, reading: Reading, depth: number): Property[] {
  const properties = at(schema, "properties");
  const required = listAt(schema, "required") ?? [];
  return Object.entries(isObject(properties) ? properties : {}).map(([name, property]) => ({
    name,
    required: required.includes(name),
    field: readField(property, reading, depth),
  }));
}

function readOptions(schema: JsonObject): Option[] | undefined {
  const option = (value: JsonValue, title?: JsonValue): Option => {
    const shown = title ?? value;
    return { value, title: typeof shown === "string" ? shown : writeJson(shown) };
  };
  const titles = listAt(schema, "enumNames");
  const listed = listAt(schema, "enum");
  if (listed) return listed.map((value, index) => option(value, titles?.[index]));

  const options: Option[] = [];
  for (const branch of listAt(schema, "oneOf") ?? listAt(schema, "anyOf") ?? [schema]) {
    const value = at(branch, "const");
    if (value === undefined) return undefined;
    options.push(option(value, branch === schema ? undefined : at(branch, "title")));
  }
  return options.length > 0 ? options : undefined;
}

/** Follows `$ref`, and unwraps the ways of writing "this one type, or null". */
function flatten(written: JsonValue | undefined, root: JsonValue) {
  let schema = isObject(written) ? written : {};
  let nullable = false;
  const unwrap = (keyword: string, inner: JsonValue | undefined) => {
    const { [keyword]: _, ...outer } = schema;
    schema = { ...(isObject(inner) ? inner : {}), ...outer };
  };

  for (let hop = 0; hop < MOST_HOPS; hop++) {
    const reference = textAt(schema, "$ref");
    const keyword = ["anyOf", "oneOf", "allOf"].find((it) => listAt(schema, it));
    const branches = (keyword && listAt(schema, keyword)) || [];
    const others = branches.filter((branch) => at(branch, "type") !== "null");
    nullable ||= others.length < branches.length;
    if (reference !== undefined) unwrap("$ref", lookUp(reference, root));
    else if (keyword && others.length === 1 && at(others[0], "const") === undefined) {
      unwrap(keyword, others[0]);
    } else {
      if (keyword) schema = { ...schema, [keyword]: others };
      break;
    }
  }

  const types = listAt(schema, "type") ?? [];
  const [only, ...more] = types.filter((type) => type !== "null");
  if (only !== undefined && more.length === 0) schema = { ...schema, type: only };
  return { schema, nullable: nullable || types.includes("null") };
}

/** Only references within the schema are followed. */
function lookUp(reference: string, root: JsonValue): JsonValue | undefined {
  const [start, ...steps] = reference.split("/");
  if (start !== "#") return undefined;
  try {
    return steps.reduce<JsonValue | undefined>((value, step) => {
      const key = decodeURIComponent(step).replaceAll("~1", "/").replaceAll("~0", "~");
      return Array.isArray(value) ? value[Number(key)] : at(value, key);
    }, root);
  } catch {
    return undefined;
  }
}
