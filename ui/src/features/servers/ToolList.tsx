// A server's tools, each a way into New run, and what last changed in them.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Braces } from "lucide-react";
import { useState } from "react";
import { execute, type ServerId, type Tool } from "../../backend";
import { Diff } from "../../shared/components/Diff";
import { Disclosure } from "../../shared/components/Disclosure";
import { Empty } from "../../shared/components/Empty";
import { IconButton } from "../../shared/components/IconButton";
import { JsonView } from "../../shared/json/JsonView";
import { ToolHints } from "../../shared/servers/ToolHints";
import type { useTools } from "../../shared/servers/useTools";
import { clip, formatCount } from "../../shared/text/text";
import { formatRecent } from "../../shared/text/time";
import { openDialog } from "../../state/navigation";
import { isAwaited } from "../../state/queries";

const MOST_CHANGES_SHOWN = 50;

export function ToolList({
  server,
  listing,
}: {
  server: ServerId;
  listing: ReturnType<typeof useTools>;
}) {
  const tools = listing.data;
  if (!tools) {
    return isAwaited(listing) ? (
      <Empty title="Connecting…">A server's first start can take a while.</Empty>
    ) : (
      <Empty title="No tools to show">They are listed once the server can be reached.</Empty>
    );
  }
  return (
    <>
      <Changes server={server} listedAt={listing.dataUpdatedAt} />
      {tools.length === 0 && <Empty title="This server offers no tools" />}
      <ul className="offer-list">
        {tools.map((tool) => (
          <ToolItem key={tool.name} server={server} tool={tool} />
        ))}
      </ul>
    </>
  );
}

function ToolItem({ server, tool }: { server: ServerId; tool: Tool }) {
  const [isRaw, setRaw] = useState(false);
  return (
    <li>
      <div className="row">
        <button
          type="button"
          className="offer"
          onClick={() => openDialog({ type: "newRun", server, tool: tool.name })}
        >
          <span className="row">
            <strong className="cut">{tool.name}</strong>
            <ToolHints tool={tool} />
          </span>
          <span className="hint cut">{clip(tool.description ?? tool.title ?? "", 300)}</span>
        </button>
        <IconButton
          icon={Braces}
          label={`${isRaw ? "Hide" : "Show"} the declaration of ${clip(tool.name, 100)}`}
          onClick={() => setRaw(!isRaw)}
        />
      </div>
      {isRaw && (
        <div className="declaration">
          <JsonView text={tool.declaration} label="the declaration" />
        </div>
      )}
    </li>
  );
}

function Changes({ server, listedAt }: { server: ServerId; listedAt: number }) {
  const { data: changes } = useQuery({
    queryKey: ["toolChanges", server, listedAt],
    queryFn: () => execute({ type: "getToolChanges", server }),
    placeholderData: keepPreviousData,
  });
  if (!changes) return null;
  const { at, added, removed, changed } = changes;
  const counts = Object.entries({ added, removed, changed })
    .filter(([, tools]) => tools.length > 0)
    .map(([what, tools]) => `${formatCount(tools.length)} ${what}`);
  return (
    <Disclosure title={`Latest change, ${formatRecent(at, Date.now())}: ${counts.join(", ")}`}>
      {added.length > 0 && (
        <p>
          Added: <code>{clip(added.join(", "), 2000)}</code>
        </p>
      )}
      {removed.length > 0 && (
        <p>
          Removed: <code>{clip(removed.join(", "), 2000)}</code>
        </p>
      )}
      {changed.slice(0, MOST_CHANGES_SHOWN).map(({ name, lines }) => (
        <div key={name} className="field">
          <code>{clip(name, 200)}</code>
          <Diff lines={lines} />
        </div>
      ))}
    </Disclosure>
  );
}
