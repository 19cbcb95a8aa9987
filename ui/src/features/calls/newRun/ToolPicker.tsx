// The list of tools in New run.

import { type KeyboardEvent, useEffect, useRef } from "react";
import type { Tool } from "../../../backend";
import { Tip } from "../../../shared/components/Tip";

type Props = {
  tools: Tool[];
  chosen?: Tool;
  onChoose: (name: string) => void;
  onKeyDown: (event: KeyboardEvent) => void;
};

export function ToolPicker({ tools, chosen, onChoose, onKeyDown }: Props) {
  const selected = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (!chosen) return;
    selected.current?.scrollIntoView({ block: "nearest" });
    if (document.activeElement?.matches(".tool-picker [role=option]")) selected.current?.focus();
  }, [chosen]);

  return (
    <div role="listbox" aria-label="Tools" tabIndex={-1} onKeyDown={onKeyDown}>
      {tools.map((tool) => (
        <Tip key={tool.name} text={tool.name}>
          <button
            ref={tool === chosen ? selected : undefined}
            type="button"
            role="option"
            className="cut"
            aria-selected={tool === chosen}
            tabIndex={tool === chosen ? 0 : -1}
            onClick={() => onChoose(tool.name)}
          >
            {tool.name}
          </button>
        </Tip>
      ))}
    </div>
  );
}
