// A row of tabs over one panel. The arrow keys move between them.

import { type KeyboardEvent, type ReactNode, useId } from "react";
import { formatCount } from "../text/text";

type Props<Name extends string> = {
  label: string;
  names: readonly Name[];
  counts?: Partial<Record<Name, number>>;
  current: Name;
  onChange: (name: Name) => void;
  children: ReactNode;
};

export function Tabs<Name extends string>(props: Props<Name>) {
  const { label, names, counts, current, onChange, children } = props;
  const id = useId();

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const next = step && names.at((names.indexOf(current) + step) % names.length);
    if (!next) return;
    onChange(next);
    document.getElementById(id + next)?.focus();
  }

  return (
    <div className="tabs">
      <div role="tablist" aria-label={label} onKeyDown={onKeyDown}>
        {names.map((name) => (
          <button
            key={name}
            id={id + name}
            type="button"
            role="tab"
            aria-selected={name === current}
            aria-controls={`${id}panel`}
            tabIndex={name === current ? 0 : -1}
            onClick={() => onChange(name)}
          >
            {name}
            {!!counts?.[name] && <span className="dim"> {formatCount(counts[name])}</span>}
          </button>
        ))}
      </div>
      <div id={`${id}panel`} role="tabpanel" aria-labelledby={id + current} className="stack">
        {children}
      </div>
    </div>
  );
}
