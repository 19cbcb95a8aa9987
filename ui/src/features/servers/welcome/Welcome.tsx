// The first launch: what Taskwatch is for, and the ways to begin.

import { Play, Plus } from "lucide-react";
import { ErrorNote } from "../../../shared/components/ErrorNote";
import { useAction } from "../../../shared/hooks/useAction";
import { openDialog } from "../../../state/navigation";
import { ImportOffer } from "../import/ImportOffer";
import { addServer } from "../saveServer";
import { startSettings } from "../settings";
import { ConnectOffer } from "./ConnectOffer";
import "./welcome.css";

export function Welcome() {
  const { error, perform } = useAction();

  async function trySample() {
    const server = await addServer({ ...startSettings(), kind: "sample" });
    openDialog({ type: "newRun", server: server.id });
  }

  return (
    <main className="welcome">
      <div className="stack">
        <h1>Start a long tool call, and turn to something else</h1>
        <p className="dim">
          Taskwatch shows every run on your MCP servers, brings you the questions that they ask, and
          picks their work up again after a quit or a crash.
        </p>
        <div className="ways">
          <button type="button" className="way" onClick={() => perform(trySample)}>
            <Play />
            <strong>Try the sample</strong>
            <span className="dim">A built-in server whose release asks for your approval.</span>
          </button>
          <ImportOffer />
          <button type="button" className="way" onClick={() => openDialog({ type: "server" })}>
            <Plus />
            <strong>Add a server</strong>
            <span className="dim">One of your own, by its command or its URL.</span>
          </button>
          <ConnectOffer />
        </div>
        <ErrorNote error={error} />
      </div>
    </main>
  );
}
