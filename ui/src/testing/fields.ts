// A form's fields for the tests.

import type * as Sent from "../backend";
import type { Field, Property } from "../shared/forms/fields";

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

/** As the engine sends it. */
export function aSentField(shape: Sent.FieldShape, part: Partial<Sent.Field> = {}): Sent.Field {
  return {
    shape,
    title: null,
    description: null,
    default: null,
    nullable: false,
    suggestions: [],
    ...part,
  };
}

export function aSentProperty(
  name: string,
  shape: Sent.FieldShape,
  { required = false, ...part }: Partial<Sent.Field> & { required?: boolean } = {},
): Sent.Property {
  return { name, required, field: aSentField(shape, part) };
}
