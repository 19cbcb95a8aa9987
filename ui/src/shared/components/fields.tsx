// Labelled controls for Taskwatch's own forms.

import { type ComponentProps, type ReactNode, type Ref, useId } from "react";
import { Select } from "./Select";

/** Keeps the system from "correcting" commands, ids and JSON. */
export const verbatim = {
  spellCheck: false,
  autoCapitalize: "off",
  autoCorrect: "off",
  autoComplete: "off",
} as const;

/** Room for the text, by a rough count of the lines that it wraps to. */
export function rowsFor(text: string, least: number): number {
  const lines = text
    .split("\n", 12)
    .reduce((sum, line) => sum + Math.ceil((line.length + 1) / 70), 0);
  return Math.min(12, Math.max(least, lines));
}

type Labelled<Value> = {
  label: ReactNode;
  hint?: ReactNode;
  value: Value;
  onChange: (value: Value) => void;
};

/** Ties controls to the members of a draft, as in `<TextField {...field("url")} />`. */
export function fieldsOf<Draft>(draft: Draft, change: (part: Partial<Draft>) => void) {
  return <Key extends keyof Draft>(key: Key) => ({
    value: draft[key],
    onChange: (value: Draft[Key]) => {
      const part: Partial<Draft> = {};
      part[key] = value;
      change(part);
    },
  });
}

type TextProps = Labelled<string> & {
  placeholder?: string;
  mono?: boolean;
  focused?: boolean;
  /** It is masked, unless it only says where the secret is, as `${env:NAME}` does. */
  secret?: boolean;
  ref?: Ref<HTMLInputElement>;
};

export function TextField(props: TextProps) {
  const { label, hint, value, onChange, placeholder, mono, focused, secret, ref } = props;
  return (
    <Frame label={label} hint={hint}>
      {(ids) => (
        <input
          {...ids}
          {...verbatim}
          ref={ref}
          type={secret && !value.startsWith("${") ? "password" : "text"}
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

type JsonProps = Omit<Labelled<string>, "label" | "hint"> & {
  name: string;
  leastRows: number;
  isInvalid: boolean;
};

export function JsonArea({ name, leastRows, isInvalid, value, onChange }: JsonProps) {
  return (
    <textarea
      {...verbatim}
      className="mono"
      aria-label={name}
      aria-invalid={isInvalid}
      rows={rowsFor(value, leastRows)}
      value={value}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}

type SelectProps<Value> = Labelled<Value> & { options: readonly (readonly [Value, string])[] };

export function SelectField<Value extends string>(props: SelectProps<Value>) {
  const { label, hint, value, onChange, options } = props;
  return (
    <Frame label={label} hint={hint}>
      {(ids) => <Select {...ids} options={options} value={value} onChange={onChange} />}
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

type GroupProps = ComponentProps<"fieldset"> & { label: string };

/** It has no `<legend>`, whose height WebKit counts twice until the next layout moves it all. */
export function FieldGroup({ label, className = "", children, ...others }: GroupProps) {
  const id = useId();
  return (
    <fieldset className={`field ${className}`} aria-labelledby={id} {...others}>
      <span id={id} className="label">
        {label}
      </span>
      {children}
    </fieldset>
  );
}

type FrameProps = {
  label: ReactNode;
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
