// A form's fields for the tests.

import type { Field, Property } from "../shared/forms/schema";

type Part = Field extends infer Each
  ? Each extends Field
    ? Omit<Each, "nullable"> & { nullable?: boolean }
    : never
  : never;

export function aField(part: Part): Field {
  return { nullable: false, ...part };
}

export function optional(name: string, part: Part): Property {
  return { name, required: false, field: aField(part) };
}

export function required(name: string, part: Part): Property {
  return { name, required: true, field: aField(part) };
}
