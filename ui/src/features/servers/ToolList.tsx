// A server's tools, each a way into New run.

import type { ServerId, Tool } from "../../backend";
import { Empty } from "../../shared/components/Empty";
import { ToolHints } from "../../shared/servers/ToolHints";
import { clip } from "../../shared/text/text";
import { openDialog } from "../../state/navigation";

type Props = { server: ServerId; tools?: Tool[]; loading: boolean };

export function ToolList({ server, tools, loading }: Props) {
  if (!tools) {
    return loading ? (
      <Empty title="Connecting…">A server's first start can take a while.</Empty>
    ) : (
      <Empty title="No tools to show">They are listed once the server can be reached.</Empty>
    );
  }
  if (tools.length === 0) return <Empty title="This server offers no tools" />;
  return (
    <ul className="tool-list">
      {tools.map((tool) => (
        <li key={tool.name}>
          <button
            type="button"
            onClick={() => openDialog({ type: "newRun", server, tool: tool.name })}
          >
            <span className="row">
              <strong className="cut">{tool.name}</strong>
              <ToolHints tool={tool} />
            </span>
            <span className="hint cut">{clip(tool.description ?? tool.title ?? "", 300)}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}
