// The top of a server's page: its name, state and buttons, and since when its process runs.

import { execute, type ServerView } from "../../backend";
import { Facts } from "../../shared/components/Facts";
import { MenuButton } from "../../shared/components/Menu";
import { Tip } from "../../shared/components/Tip";
import type { Action } from "../../shared/hooks/useAction";
import { folderName } from "../../shared/runs/words";
import { hasProcess, restartOrStop } from "../../shared/servers/restart";
import { formatMoment } from "../../shared/text/time";
import { openDialog } from "../../state/navigation";
import { moreServerActions } from "./menu";
import { addressOf } from "./settings";
import { describeStatus } from "./status";

export function ServerHeader({ server, action }: { server: ServerView; action: Action }) {
  const { name, transport, tenant } = server.settings;
  const signOut = () => action.perform(() => execute({ type: "signOut", server: server.id }));
  const restart = () => action.perform(() => restartOrStop(server, "restartServer"));
  const { word, tone } = describeStatus(server);
  return (
    <>
      <header>
        <div className="row">
          <h1 className="cut">{name}</h1>
          <span className="row server-status">
            <span className={`pill ${tone}`} role="status">
              {word}
            </span>
          </span>
        </div>
        <div className="row">
          {server.signIn === "in" && (
            <button type="button" onClick={signOut}>
              Sign out
            </button>
          )}
          {hasProcess(server) && (
            <button type="button" aria-disabled={action.busy} onClick={restart}>
              {server.isStopped ? "Start" : "Restart"}
            </button>
          )}
          <button type="button" onClick={() => openDialog({ type: "server", server })}>
            Edit
          </button>
          <button
            type="button"
            className="bad"
            onClick={() => openDialog({ type: "removeServer", server })}
          >
            Remove
          </button>
          <MenuButton label="More actions" items={moreServerActions(server)} />
        </div>
      </header>
      {/* What connecting reveals is under About: here it would move the tabs from under a click. */}
      <Facts facts={{ Address: <code>{addressOf(transport)}</code>, Tenant: tenant }} />
      {hasProcess(server) && <ProcessLine server={server} />}
    </>
  );
}

/** It always takes one line, so that connecting does not move the tabs from under a click. */
function ProcessLine({ server: { status, connectedAt, settings } }: { server: ServerView }) {
  const watched = settings.watch ?? [];
  const words = {
    idle: "Not running",
    connecting: "Starting",
    connected: "Running",
    failed: "Not running",
  };
  const state =
    connectedAt === null ? words[status.type] : `Running since ${formatMoment(connectedAt)}`;
  const verb = status.type === "failed" ? "Tries again" : "Restarts";
  return (
    <p className="hint cut process-line">
      {state}
      {watched.length > 0 && (
        <Tip text={watched.join("\n")}>
          <span>
            {" "}
            · {verb} on a change to {watched.map(folderName).join(", ")}
          </span>
        </Tip>
      )}
    </p>
  );
}
