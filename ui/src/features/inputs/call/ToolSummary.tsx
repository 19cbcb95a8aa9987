// What a server says of the tool that an agent wants to call, and what it said before.

import { useState } from "react";
import type { DiffLine, Tool } from "../../../backend";
import { Callout } from "../../../shared/components/Callout";
import { Diff } from "../../../shared/components/Diff";
import { LongText } from "../../../shared/components/LongText";
import { ToolHints } from "../../../shared/servers/ToolHints";
import { clip } from "../../../shared/text/text";

const SHORT = 160;

export function ToolSummary({ tool }: { tool?: Tool | null }) {
  const [isWhole, setWhole] = useState(false);
  if (!tool) return <p className="grow dim">The server has not described this tool.</p>;
  const text = (tool.description ?? tool.title ?? "It has no description.").trim();
  return (
    <>
      <ToolHints tool={tool} />
      <div className="grow dim">
        {isWhole ? <LongText text={text} /> : clip(text, SHORT)}{" "}
        {text.length > SHORT && (
          <button type="button" className="link" onClick={() => setWhole(!isWhole)}>
            {isWhole ? "Less" : "More"}
          </button>
        )}
      </div>
    </>
  );
}

export function ToolChanges({ lines }: { lines: DiffLine[] }) {
  if (lines.length === 0) return null;
  return (
    <>
      <Callout tone="warn">
        <strong>This tool has changed since you allowed it.</strong> Approving the call accepts the
        change.
      </Callout>
      <Diff lines={lines} />
    </>
  );
}
