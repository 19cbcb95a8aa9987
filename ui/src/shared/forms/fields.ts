// The fields that the engine read from a schema, with their JSON text turned into values.

import type * as Sent from "../../backend";
import { type JsonValue, parseJson } from "../json/values";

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

export function withValues(properties: Sent.Property[]): Property[] {
  return properties.map((property) => ({ ...property, field: toField(property.field) }));
}

function toField({ shape, title, description, default: json, nullable }: Sent.Field): Field {
  return {
    ...toShape(shape),
    title: title ?? undefined,
    description: description ?? undefined,
    default: json === null ? undefined : parseJson(json),
    nullable,
  };
}

function toShape(shape: Sent.FieldShape): Shape {
  switch (shape.kind) {
    case "text":
      return { kind: "text", format: shape.format ?? undefined };
    case "choice":
    case "choices":
      return { kind: shape.kind, options: shape.options.map(toOption) };
    case "list":
      return { kind: "list", item: toField(shape.item) };
    case "group":
      return { kind: "group", properties: withValues(shape.properties) };
    default:
      return shape;
  }
}

function toOption({ value: json, title }: Sent.Choice): Option {
  const value = parseJson(json);
  return { value, title: title ?? (typeof value === "string" ? value : json) };
}
