// A form made from a schema: its fields, and the groups and lists that hold more of them.

import { X } from "lucide-react";
import { createContext, use, useId, useState } from "react";
import type { FieldProblem } from "../../backend";
import { IconButton } from "../components/IconButton";
import { Control } from "./Control";
import {
  childPointer,
  type Draft,
  fits,
  type GroupDraft,
  isGroup,
  member,
  startField,
  startGroup,
} from "./draft";
import { FieldFrame, Problems } from "./FieldFrame";
import type { Field, Property } from "./fields";
import "./form.css";

type Findings = {
  problems: FieldProblem[];
  /** Until the person has tried to send the form, fields that are not set are not faulted. */
  attempted: boolean;
};

const FindingsContext = createContext<Findings>({ problems: [], attempted: false });

type GroupProps = {
  properties: Property[];
  draft: GroupDraft;
  onChange: (draft: GroupDraft) => void;
};

export function SchemaForm({ problems, attempted, ...group }: GroupProps & Findings) {
  return (
    <FindingsContext value={{ problems, attempted }}>
      <Group {...group} pointer="" />
    </FindingsContext>
  );
}

function Group({ properties, draft, onChange, pointer }: GroupProps & { pointer: string }) {
  const { problems, attempted } = use(FindingsContext);
  const pointers = properties.map(({ name }) => childPointer(pointer, name));
  const extra = Object.keys(draft).filter((key) => properties.every(({ name }) => name !== key));
  const fieldless = problems.filter(
    (it) => isWithin(it, pointer) && !pointers.some((child) => isWithin(it, child)),
  );
  return (
    <>
      {properties.map(({ name, field, required }) => (
        <FieldView
          key={name}
          label={field.title ?? name}
          field={field}
          required={required}
          pointer={childPointer(pointer, name)}
          draft={member(draft, name)}
          onChange={(value) => onChange({ ...draft, [name]: value })}
        />
      ))}
      {extra.length > 0 && <p className="hint">Also sent: {extra.join(", ")}</p>}
      {attempted && <Problems problems={fieldless} pointer={pointer} />}
    </>
  );
}

type FieldProps = {
  label: string;
  field: Field;
  required: boolean;
  pointer: string;
  draft: Draft;
  onChange: (draft: Draft) => void;
};

function FieldView(props: FieldProps & { inList?: boolean }) {
  const { label, field, required, pointer, draft } = props;
  const { problems, attempted } = use(FindingsContext);
  const id = useId();
  // The check lags, and "is required" must not flash up just as the field is filled in.
  const [whileEmpty, setWhileEmpty] = useState<FieldProblem[]>([]);
  function onChange(next: Draft) {
    if (draft === undefined) setWhileEmpty(problems);
    props.onChange(next);
  }
  const shown: Field = fits(field, draft) ? field : { ...field, kind: "json" };
  const own = problems.filter((problem) => {
    if (!attempted && (draft === undefined || whileEmpty.includes(problem))) return false;
    if (shown.kind === "group" && isGroup(draft)) return false;
    return shown.kind === "list" ? problem.pointer === pointer : isWithin(problem, pointer);
  });
  const common = { field: shown, required, draft, onChange };

  return (
    <FieldFrame
      {...common}
      id={id}
      label={label}
      inList={props.inList}
      pointer={pointer}
      problems={own}
    >
      {shown.kind === "list" ? (
        <List {...props} onChange={onChange} item={shown.item} />
      ) : shown.kind === "group" ? (
        <Nested {...props} onChange={onChange} properties={shown.properties} />
      ) : (
        <Control {...common} id={id} invalid={own.length > 0} />
      )}
    </FieldFrame>
  );
}

function Nested(props: FieldProps & { properties: Property[] }) {
  const { label, properties, required, pointer, draft, onChange } = props;
  if (isGroup(draft) || (required && draft === undefined)) {
    return (
      <div className="stack nested">
        <Group properties={properties} pointer={pointer} draft={draft ?? {}} onChange={onChange} />
      </div>
    );
  }
  return (
    <button type="button" className="start" onClick={() => onChange(startGroup(properties))}>
      Set {label}
    </button>
  );
}

function List({
  label,
  field,
  item,
  required,
  pointer,
  draft,
  onChange,
}: FieldProps & { item: Field }) {
  const items: Draft[] = Array.isArray(draft) ? draft : [];
  function remove(index: number) {
    const rest = items.filter((_, other) => other !== index);
    onChange(rest.length === 0 && !required && field.default === undefined ? undefined : rest);
  }
  return (
    <>
      {items.map((value, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: an item is its place, and holds no state
        <div key={index} className="list-item">
          <FieldView
            inList
            required
            label={`${label} ${index + 1}`}
            field={item}
            pointer={childPointer(pointer, index)}
            draft={value}
            onChange={(changed) => onChange(items.with(index, changed))}
          />
          <IconButton
            icon={X}
            label={`Remove ${label} ${index + 1}`}
            onClick={() => remove(index)}
          />
        </div>
      ))}
      <button
        type="button"
        className="start"
        aria-label={`Add to ${label}`}
        onClick={() => onChange([...items, startField(item, true)])}
      >
        Add
      </button>
    </>
  );
}

function isWithin(problem: FieldProblem, pointer: string): boolean {
  return problem.pointer === pointer || problem.pointer.startsWith(`${pointer}/`);
}
