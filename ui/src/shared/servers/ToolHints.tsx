// What a server says of a tool's effects. Nothing enforces it.

import type { Tool } from "../../backend";

export function ToolHints({ tool }: { tool: Tool }) {
  if (!tool.readOnly && !tool.destructive) return null;
  return (
    <span className={tool.readOnly ? "pill dim" : "pill bad"} title="The server's own hint">
      {tool.readOnly ? "Read-only" : "Destructive"}
    </span>
  );
}
