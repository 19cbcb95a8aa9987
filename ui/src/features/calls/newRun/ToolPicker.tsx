// The list of tools in New run.

import { type KeyboardEvent, useEffect, useRef } from "react";
import type { Tool } from "../../../backend";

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
        <button
          key={tool.name}
          ref={tool === chosen ? selected : undefined}
          type="button"
          role="option"
          className="cut"
          title={tool.name}
          aria-selected={tool === chosen}
          tabIndex={tool === chosen ? 0 : -1}
          onClick={() => onChoose(tool.name)}
        >
          {tool.name}
        </button>
      ))}
    </div>
  );
}
