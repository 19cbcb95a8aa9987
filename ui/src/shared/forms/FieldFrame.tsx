// What surrounds a field's control: its name, description and problems, and the ways to make it
// unset, empty or null, which typing cannot tell apart.

import type { ReactNode } from "react";
import type { FieldProblem } from "../../backend";
import type { Draft } from "./draft";
import type { Field } from "./fields";

type Props = {
  id: string;
  label: string;
  field: Field;
  required: boolean;
  inList?: boolean;
  pointer: string;
  problems: FieldProblem[];
  draft: Draft;
  onChange: (draft: Draft) => void;
  children: ReactNode;
};

export function FieldFrame(props: Props) {
  const { id, label, field, required, inList, pointer, problems, draft, children } = props;
  const several = field.kind === "list" || field.kind === "group" || field.kind === "choices";
  const name = (
    <>
      <span className="label">{label}</span>
      {required && !inList && field.kind !== "boolean" && <span className="dim"> required</span>}
      {field.kind === "json" && <span className="dim"> JSON</span>}
    </>
  );
  const Frame = several ? "fieldset" : "div";
  return (
    <Frame className="field schema-field" aria-labelledby={several ? `${id}name` : undefined}>
      <div className="row">
        {field.kind === "boolean" && children}
        {several ? <span id={`${id}name`}>{name}</span> : <label htmlFor={id}>{name}</label>}
        {draft === null && <span className="pill dim">null</span>}
        {!required && Array.isArray(draft) && draft.length === 0 && (
          <span className="pill dim">empty</span>
        )}
      </div>
      {field.kind !== "boolean" && children}
      <div id={`${id}about`} className="field-about">
        <Problems problems={problems} pointer={pointer} />
        {field.description && <p className="hint">{field.description}</p>}
      </div>
      <Blanks {...props} />
    </Frame>
  );
}

function Blanks({ label, field, required, draft, onChange }: Props) {
  const isList = field.kind === "list" || field.kind === "choices";
  const canBeEmpty = (isList || field.kind === "text") && !required;
  const offers: [title: string, value: Draft, offered: boolean][] = [
    ["Send empty", isList ? [] : "", canBeEmpty && draft === undefined],
    ["Send null", null, field.nullable && draft !== null],
    ["Leave out", undefined, !required && draft !== undefined],
    ["Not null", undefined, required && draft === null],
  ];
  return (
    <div className="row blanks">
      {offers
        .filter(([, , offered]) => offered)
        .map(([title, value]) => (
          <button
            key={title}
            type="button"
            className="link"
            aria-label={`${title} (${label})`}
            onClick={() => onChange(value)}
          >
            {title}
          </button>
        ))}
    </div>
  );
}

/** A problem deeper than `pointer` says where it is. */
export function Problems({ problems, pointer }: { problems: FieldProblem[]; pointer: string }) {
  const lines = problems.map((problem) => {
    const place = problem.pointer.slice(pointer.length + 1);
    return place ? `${place}: ${problem.message}` : problem.message;
  });
  return [...new Set(lines)].map((line) => (
    <p key={line} className="problem" role="alert">
      {line}
    </p>
  ));
}
