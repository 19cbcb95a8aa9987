// The tools of other servers that match the search in New run.

import type { KnownTool } from "../../../backend";
import { clip } from "../../../shared/text/text";
import { useEngine } from "../../../state/engine";

const MOST_SHOWN = 20;

type Props = { tools: KnownTool[]; onChoose: (tool: KnownTool) => void };

export function ToolsElsewhere({ tools, onChoose }: Props) {
  const servers = useEngine((engine) => engine.servers);
  if (tools.length === 0) return null;
  return (
    <section className="tools-elsewhere" aria-label="On other servers">
      <p className="caption">On other servers</p>
      {tools.slice(0, MOST_SHOWN).map((tool) => (
        <button
          key={`${tool.server} ${tool.name}`}
          type="button"
          className="cut"
          onClick={() => onChoose(tool)}
        >
          {clip(tool.name, 200)}{" "}
          <span className="dim">{servers.find(({ id }) => id === tool.server)?.settings.name}</span>
        </button>
      ))}
    </section>
  );
}
