// JSON from a person or a server, with its numbers kept as the digits they were written in.

import { isLosslessNumber, type LosslessNumber, parse, stringify } from "lossless-json";

export type JsonValue = string | boolean | null | LosslessNumber | JsonValue[] | JsonObject;
export type JsonObject = { [key: string]: JsonValue };

export function parseJson(text: string): JsonValue {
  return parse(text) as JsonValue;
}

export function tryParseJson(text: string): JsonValue | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

export function writeJson(value: JsonValue, indent?: number): string {
  return stringify(value, null, indent) ?? "null";
}

/** The same document indented, or the text as it is if it is not JSON. */
export function prettyJson(text: string): string {
  const value = tryParseJson(text);
  return value === undefined ? text : writeJson(value, 2);
}

export function isObject(value: JsonValue | undefined): value is JsonObject {
  return (
    typeof value === "object" && value !== null && !Array.isArray(value) && !isLosslessNumber(value)
  );
}

/** A member of an object. A key such as `constructor` finds nothing inherited. */
export function at(value: JsonValue | undefined, key: string): JsonValue | undefined {
  return isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

export function textAt(value: JsonValue | undefined, key: string): string | undefined {
  const member = at(value, key);
  return typeof member === "string" ? member : undefined;
}

export function listAt(value: JsonValue | undefined, key: string): JsonValue[] | undefined {
  const member = at(value, key);
  return Array.isArray(member) ? member : undefined;
}
