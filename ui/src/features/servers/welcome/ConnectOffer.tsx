// The first launch's offer to connect an agent, if one is found.

import { Bot } from "lucide-react";
import { formatList } from "../../../shared/text/text";
import { useAgentSetups } from "../../../state/agents";
import { openDialog, showView } from "../../../state/navigation";

export function ConnectOffer() {
  const found = useAgentSetups().data?.filter((it) => it.entries.some((entry) => entry.isOffered));
  const [first, ...others] = found ?? [];
  if (!first) return null;

  function connect() {
    showView({ type: "agents" });
    if (first && others.length === 0)
      openDialog({ type: "agentChange", setup: first, undoes: false });
  }

  return (
    <button type="button" className="way wide" onClick={connect}>
      <Bot />
      <strong>Connect {others.length === 0 ? first.title : "your agents"}</strong>
      <span className="dim">
        Watch and approve the tool calls of {formatList([first, ...others].map((it) => it.title))}.
        You can undo this.
      </span>
    </button>
  );
}
