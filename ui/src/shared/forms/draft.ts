// What has been entered in a form so far, and the JSON that it stands for.

import { isLosslessNumber, isNumber, LosslessNumber } from "lossless-json";
import type { FieldProblem } from "../../backend";
import { type JsonObject, type JsonValue, parseJson, writeJson } from "../json/values";
import type { Field, Property } from "./fields";

/** JSON as it is being typed, which need not parse yet. */
export class TypedJson {
  constructor(readonly text: string) {}
}

/** `undefined` is a field that is not set, which is neither empty nor null. */
export type Draft = undefined | JsonValue | TypedJson | Draft[] | GroupDraft;
export type GroupDraft = { [name: string]: Draft };

export function isGroup(draft: Draft): draft is GroupDraft {
  const special = Array.isArray(draft) || isLosslessNumber(draft) || draft instanceof TypedJson;
  return typeof draft === "object" && draft !== null && !special;
}

export function member(group: GroupDraft, name: string): Draft {
  return Object.hasOwn(group, name) ? group[name] : undefined;
}

/** A form as it opens: its defaults, and nothing else. */
export function startGroup(properties: Property[]): GroupDraft {
  return Object.fromEntries(
    properties.map(({ name, field, required }) => [name, startField(field, required)]),
  );
}

export function startField(field: Field, required: boolean): Draft {
  // A default of null says no more than leaving the field out does.
  if (field.default !== undefined && (field.default !== null || required)) return field.default;
  return required && field.kind === "group" ? startGroup(field.properties) : undefined;
}

/** Text that is not a number stays text, for the engine to say what is wrong with it. */
export function typedNumber(text: string): Draft {
  const digits = text.trim().replace(/^-?(?=\.)/, (sign) => `${sign}0`);
  if (digits === "") return undefined;
  return isNumber(digits) ? new LosslessNumber(digits) : digits;
}

/** Whether the field's own control can show this. What it cannot is shown as JSON. */
export function fits(field: Field, draft: Draft): boolean {
  if (draft === undefined || draft === null) return true;
  switch (field.kind) {
    case "text":
      return typeof draft === "string";
    case "number":
      return isLosslessNumber(draft) || (typeof draft === "string" && !isNumber(draft));
    case "boolean":
      return typeof draft === "boolean";
    case "choice":
      return field.options.some((option) => same(option.value, draft));
    case "choices":
      return (
        Array.isArray(draft) &&
        draft.every((item) => field.options.some((option) => same(option.value, item)))
      );
    case "list":
      return Array.isArray(draft);
    case "group":
      return isGroup(draft);
    case "json":
      return false;
  }
}

export function same(value: JsonValue, draft: Draft): boolean {
  return draft !== undefined && writeJson(value) === draftText(draft);
}

export function draftText(draft: Draft, indent?: number): string {
  if (draft instanceof TypedJson) return draft.text;
  return draft === undefined ? "" : writeJson(draft as JsonValue, indent);
}

export function childPointer(pointer: string, name: string | number): string {
  return `${pointer}/${String(name).replaceAll("~", "~0").replaceAll("/", "~1")}`;
}

/**
 * This stands in for a field that the schema lacks, since a tool may change while its form is
 * open.
 */
const ANYTHING: Field = { kind: "json", nullable: false };

/** The JSON to send, and the fields whose typed JSON could not be read. */
export function finish(properties: Property[], draft: GroupDraft) {
  const unreadable: FieldProblem[] = [];

  function group(properties: Property[], draft: GroupDraft, pointer: string): JsonObject {
    const named = new Set(properties.map(({ name }) => name));
    const entries = [
      ...properties.map(({ name, field, required }) => [
        name,
        value(field, required, member(draft, name), childPointer(pointer, name)),
      ]),
      ...Object.entries(draft)
        .filter(([name]) => !named.has(name))
        .map(([name, extra]) => [name, value(ANYTHING, false, extra, childPointer(pointer, name))]),
    ];
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  function value(field: Field, required: boolean, draft: Draft, pointer: string): Draft {
    if (draft instanceof TypedJson) return read(draft.text, pointer);
    if (isGroup(draft) || (field.kind === "group" && draft === undefined && required)) {
      return group(field.kind === "group" ? field.properties : [], draft ?? {}, pointer);
    }
    if (Array.isArray(draft)) {
      const item = field.kind === "list" ? field.item : ANYTHING;
      return draft.map((it, index) => value(item, true, it, childPointer(pointer, index)) ?? null);
    }
    return draft === undefined && required ? blank(field) : draft;
  }

  function read(text: string, pointer: string): JsonValue | undefined {
    try {
      return text.trim() === "" ? undefined : parseJson(text);
    } catch (cause) {
      unreadable.push({ pointer, message: `This is not JSON: ${(cause as Error).message}.` });
      return undefined;
    }
  }

  return { value: group(properties, draft, ""), unreadable };
}

/** What a required field that was left alone looks like on screen, and therefore sends. */
function blank({ kind }: Field): JsonValue | undefined {
  if (kind === "text") return "";
  if (kind === "boolean") return false;
  return kind === "list" || kind === "choices" ? [] : undefined;
}
