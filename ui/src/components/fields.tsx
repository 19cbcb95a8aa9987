// Labelled controls for Taskwatch's own forms.

import { type ReactNode, useId } from "react";

/** Keeps the system from "correcting" commands, ids and JSON. */
export const verbatim = {
  spellCheck: false,
  autoCapitalize: "off",
  autoCorrect: "off",
  autoComplete: "off",
} as const;

type Labelled<Value> = {
  label: string;
  hint?: ReactNode;
  value: Value;
  onChange: (value: Value) => void;
};

type TextProps = Labelled<string> & { placeholder?: string; mono?: boolean; focused?: boolean };

export function TextField({ label, hint, value, onChange, placeholder, mono, focused }: TextProps) {
  return (
    <Frame label={label} hint={hint}>
      {(ids) => (
        <input
          {...ids}
          {...verbatim}
          className={mono ? "mono" : undefined}
          data-autofocus={focused || undefined}
          placeholder={placeholder}
          value={value}
          onChange={(event) => onChange(event.target.value)}
        />
      )}
    </Frame>
  );
}

type SelectProps<Value> = Labelled<Value> & { options: readonly (readonly [Value, string])[] };

export function SelectField<Value extends string>(props: SelectProps<Value>) {
  const { label, hint, value, onChange, options } = props;
  return (
    <Frame label={label} hint={hint}>
      {(ids) => (
        <select {...ids} value={value} onChange={(event) => onChange(event.target.value as Value)}>
          {options.map(([option, title]) => (
            <option key={option} value={option}>
              {title}
            </option>
          ))}
        </select>
      )}
    </Frame>
  );
}

export function Tick({ label, value, onChange }: Omit<Labelled<boolean>, "hint">) {
  return (
    <label className="tick">
      <input type="checkbox" checked={value} onChange={(event) => onChange(event.target.checked)} />
      <span>{label}</span>
    </label>
  );
}

type FrameProps = {
  label: string;
  hint?: ReactNode;
  children: (ids: { id: string; "aria-describedby"?: string }) => ReactNode;
};

function Frame({ label, hint, children }: FrameProps) {
  const id = useId();
  const hintId = hint ? `${id}hint` : undefined;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": hintId })}
      {hint && (
        <p id={hintId} className="hint">
          {hint}
        </p>
      )}
    </div>
  );
}
