// A choice from a list that drops down.

import { Select as Base } from "@base-ui/react/select";
import { Check } from "lucide-react";
import { type AriaAttributes, type KeyboardEvent, type ReactNode, useState } from "react";
import { clip } from "../text/text";
import { popupLayer } from "./popupLayer";

const LONGEST_TITLE = 300;

export type SelectOption<Value> = readonly [value: Value, title: string];

type Props<Value> = AriaAttributes & {
  id?: string;
  className?: string;
  options: readonly SelectOption<Value>[];
  /** What the closed control reads, in place of the chosen option's title. */
  shown?: string;
};

type OneProps<Value> = Props<Value> & {
  value: Value | undefined;
  onChange: (value: Value) => void;
};

export function Select<Value extends string | number>(props: OneProps<Value>) {
  const { options, value, onChange, shown, ...trigger } = props;
  const [isOpen, setOpen] = useState(false);
  const title = options.find(([option]) => option === value)?.[1];
  return (
    <Base.Root<Value>
      value={value ?? null}
      onValueChange={(chosen) => chosen !== null && onChange(chosen)}
      open={isOpen}
      onOpenChange={setOpen}
    >
      <Trigger {...trigger}>{clip(shown ?? title ?? "", LONGEST_TITLE)}</Trigger>
      <List options={options} label={trigger["aria-label"]} />
    </Base.Root>
  );
}

type ManyProps<Value> = Props<Value> & { values: Value[]; onChange: (values: Value[]) => void };

/** It stays open while options are ticked. */
export function SelectMany<Value extends string>(props: ManyProps<Value>) {
  const { options, values, onChange, shown, ...trigger } = props;
  const [isOpen, setOpen] = useState(false);
  return (
    <Base.Root<Value, true>
      multiple
      value={values}
      onValueChange={(chosen) => onChange(chosen)}
      open={isOpen}
      onOpenChange={setOpen}
    >
      <Trigger {...trigger}>{shown}</Trigger>
      <List options={options} label={trigger["aria-label"]} />
    </Base.Root>
  );
}

type TriggerProps = AriaAttributes & { id?: string; className?: string; children: ReactNode };

function Trigger({ className = "", children, ...others }: TriggerProps) {
  return (
    <Base.Trigger {...others} className={`select cut ${className}`}>
      {children}
    </Base.Trigger>
  );
}

type ListProps<Value> = { options: readonly SelectOption<Value>[]; label?: string };

function List<Value extends string | number>({ options, label = "Options" }: ListProps<Value>) {
  return (
    <Base.Portal container={popupLayer()}>
      <Base.Positioner
        className="popup-place"
        positionMethod="fixed"
        align="start"
        sideOffset={4}
        alignItemWithTrigger={false}
      >
        <Base.Popup className="popup select-list" aria-label={label} onKeyDown={keepDialogOpen}>
          {options.map(([option, title]) => (
            <Base.Item key={option} value={option} className="popup-item">
              <Base.ItemText className="grow">{clip(title, LONGEST_TITLE)}</Base.ItemText>
              <Base.ItemIndicator className="row" keepMounted>
                <Check />
              </Base.ItemIndicator>
            </Base.Item>
          ))}
        </Base.Popup>
      </Base.Positioner>
    </Base.Portal>
  );
}

/** Escape closes the list, and not the dialog around it. */
function keepDialogOpen(event: KeyboardEvent) {
  if (event.key === "Escape") event.preventDefault();
}
