// What a server says of a tool's effects. Nothing enforces it.

import type { ToolHints as Hints } from "../../backend";
import { Tip } from "../components/Tip";

export function ToolHints({ tool }: { tool: Hints }) {
  if (!tool.readOnly && !tool.destructive) return null;
  return (
    <Tip text="The server's own hint">
      <span className={tool.readOnly ? "pill dim" : "pill bad"}>
        {tool.readOnly ? "Read-only" : "Destructive"}
      </span>
    </Tip>
  );
}
