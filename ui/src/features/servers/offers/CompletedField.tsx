// An argument of a template or a prompt, with the server's suggestions below it.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useRef } from "react";
import { execute, type Offer, type OfferArgument, type ServerId } from "../../../backend";
import { TextField } from "../../../shared/components/fields";
import { clip } from "../../../shared/text/text";
import { given, type Values } from "./reading";

const MOST_SUGGESTED = 12;

type Props = {
  server: ServerId;
  offer: Offer;
  field: OfferArgument;
  values: Values;
  onChange: (values: Values) => void;
};

export function CompletedField({ server, offer: { kind, key }, field, values, onChange }: Props) {
  const { name, description, required } = field;
  const typed = Object.hasOwn(values, name) ? (values[name] ?? "") : "";
  const unfinished = { kind, key, argument: name, typed, others: given({ ...values, [name]: "" }) };
  // A server that fails to suggest leaves the field to be typed in, so its error is not shown.
  const { data: suggested = [] } = useQuery({
    queryKey: ["completions", server, unfinished],
    queryFn: () => execute({ type: "complete", server, unfinished }),
    placeholderData: keepPreviousData,
  });
  const offered = [...new Set(suggested)].filter((it) => it !== typed);
  const input = useRef<HTMLInputElement>(null);
  const set = (value: string) => onChange({ ...values, [name]: value });

  return (
    <>
      <TextField
        ref={input}
        label={clip(name, 200)}
        hint={description && clip(description, 600)}
        placeholder={required ? undefined : "Optional"}
        value={typed}
        onChange={set}
      />
      <fieldset className="row suggestions" aria-label={`Suggestions for ${clip(name, 200)}`}>
        {offered.slice(0, MOST_SUGGESTED).map((value) => (
          <button
            key={value}
            type="button"
            className="cut"
            onClick={() => {
              set(value);
              input.current?.focus();
            }}
          >
            {clip(value, 200)}
          </button>
        ))}
        {offered.length > MOST_SUGGESTED && <span className="hint">Type to narrow them down</span>}
      </fieldset>
    </>
  );
}
