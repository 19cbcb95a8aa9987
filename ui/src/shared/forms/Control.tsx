// The control for one value of a schema form.

import { rowsFor, Tick, verbatim } from "../components/fields";
import { Select } from "../components/Select";
import { type Draft, draftText, same, TypedJson, typedNumber } from "./draft";
import type { Field, Option } from "./fields";

const EXAMPLES = new Map([
  ["email", "name@example.com"],
  ["uri", "https://example.com"],
  ["date", "YYYY-MM-DD"],
  ["date-time", "YYYY-MM-DDThh:mm:ssZ"],
]);

type Props = {
  id: string;
  field: Field;
  required: boolean;
  invalid: boolean;
  draft: Draft;
  onChange: (draft: Draft) => void;
};

export function Control(props: Props) {
  const { id, field, required, invalid, draft, onChange } = props;
  const common = { id, "aria-invalid": invalid, "aria-describedby": `${id}about` };
  switch (field.kind) {
    case "text": {
      const text = typeof draft === "string" ? draft : "";
      return (
        <textarea
          {...common}
          {...verbatim}
          rows={rowsFor(text, 1)}
          placeholder={draft === "" ? "Empty text" : EXAMPLES.get(field.format ?? "")}
          value={text}
          onChange={(event) => onChange(event.target.value || undefined)}
        />
      );
    }
    case "number":
      // A number input would round what it is given to a double.
      return (
        <input
          {...common}
          {...verbatim}
          inputMode={field.whole ? "numeric" : "decimal"}
          placeholder={field.whole ? "A whole number" : "A number"}
          value={String(draft ?? "")}
          onChange={(event) => onChange(typedNumber(event.target.value))}
        />
      );
    case "boolean":
      return (
        <input
          {...common}
          type="checkbox"
          checked={draft === true}
          onChange={(event) => onChange(event.target.checked)}
        />
      );
    case "choice": {
      const chosen = field.options.findIndex((option) => same(option.value, draft));
      const options = field.options.map(({ title }, index) => [index, title] as const);
      const none = [-1, required ? "Choose…" : "Not set"] as const;
      return (
        <Select
          {...common}
          options={chosen < 0 || !required ? [none, ...options] : options}
          value={chosen}
          onChange={(index) => onChange(field.options[index]?.value)}
        />
      );
    }
    case "choices":
      return <Choices {...props} options={field.options} />;
    default: {
      const text = draftText(draft, 2);
      return (
        <textarea
          {...common}
          {...verbatim}
          className="mono"
          rows={rowsFor(text, 2)}
          value={text}
          onChange={({ target }) =>
            onChange(target.value ? new TypedJson(target.value) : undefined)
          }
        />
      );
    }
  }
}

function Choices({ field, options, required, draft, onChange }: Props & { options: Option[] }) {
  const chosen: Draft[] = Array.isArray(draft) ? draft : [];
  function set({ value }: Option, ticked: boolean) {
    const others = chosen.filter((item) => !same(value, item));
    const unset = !ticked && others.length === 0 && !required && field.default === undefined;
    onChange(unset ? undefined : ticked ? [...others, value] : others);
  }
  return (
    <div className="choices">
      {options.map((option) => (
        <Tick
          key={draftText(option.value)}
          label={option.title}
          value={chosen.some((item) => same(option.value, item))}
          onChange={(ticked) => set(option, ticked)}
        />
      ))}
    </div>
  );
}
