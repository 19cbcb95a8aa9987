// What was typed, as text and back. Plain JSON would mix up a number, text that is being typed as
// JSON, and a field that is not set.

import { LosslessNumber } from "lossless-json";
import { TypedJson } from "./draft";

type Packed =
  | ["unset"]
  | ["plain", unknown]
  | ["digits", string]
  | ["json", string]
  | ["list", Packed[]]
  | ["group", [string, Packed][]];

export function packDraft(draft: unknown): string {
  return JSON.stringify(pack(draft));
}

export function unpackDraft(text: string): unknown {
  return unpack(JSON.parse(text));
}

function pack(draft: unknown): Packed {
  if (draft === undefined) return ["unset"];
  if (typeof draft !== "object" || draft === null) return ["plain", draft];
  if (draft instanceof LosslessNumber) return ["digits", draft.value];
  if (draft instanceof TypedJson) return ["json", draft.text];
  if (Array.isArray(draft)) return ["list", draft.map(pack)];
  return ["group", Object.entries(draft).map(([name, value]) => [name, pack(value)])];
}

function unpack([kind, value]: Packed): unknown {
  switch (kind) {
    case "unset":
    case "plain":
      return value;
    case "digits":
      return new LosslessNumber(value);
    case "json":
      return new TypedJson(value);
    case "list":
      return value.map(unpack);
    case "group":
      return Object.fromEntries(value.map(([name, member]) => [name, unpack(member)]));
  }
}
