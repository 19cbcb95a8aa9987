// The right pane for one server: its state, tools, roots and log.

import { type ComponentType, useState } from "react";
import { execute, type ServerStatus, type ServerView, toFailure } from "../../backend";
import { Callout } from "../../shared/components/Callout";
import { Empty } from "../../shared/components/Empty";
import { ErrorNote } from "../../shared/components/ErrorNote";
import { Facts } from "../../shared/components/Facts";
import { LongText } from "../../shared/components/LongText";
import { MenuButton } from "../../shared/components/Menu";
import { Tabs } from "../../shared/components/Tabs";
import { type Action, useAction } from "../../shared/hooks/useAction";
import { LogView, useLog } from "../../shared/logs/LogView";
import { addFolder, FolderList } from "../../shared/servers/FolderList";
import { SignInOffer } from "../../shared/servers/SignIn";
import { useTools } from "../../shared/servers/useTools";
import { formatClock } from "../../shared/text/time";
import { findServer } from "../../state/engineState";
import { openDialog } from "../../state/navigation";
import { isAwaited } from "../../state/queries";
import { editServer } from "../../state/servers";
import { rarerItems } from "./menu";
import { addressOf } from "./settings";
import { describeStatus } from "./status";
import { ToolList } from "./ToolList";
import "./servers.css";

const TABS = ["Tools", "Roots", "Approval", "About", "Log"] as const;

type Props = {
  server: ServerView;
  /** The content of the Approval tab, which is another feature's. */
  approvalTab: ComponentType<{ server: ServerView }>;
};

export function ServerPane({ server, approvalTab: ApprovalTab }: Props) {
  const { id, settings, status, missingRoots } = server;
  const [tab, setTab] = useState<(typeof TABS)[number]>("Tools");
  const tools = useTools(id);
  const log = useLog({
    queryKey: ["serverLog", id],
    readAfter: (after) => execute({ type: "serverLog", server: id, after }),
    revision: (engine) => findServer(engine, id)?.logRevision,
  });
  const action = useAction();
  const setRoots = (roots: string[]) => editServer(server, { roots });
  const failure = tools.error ?? (status.type === "failed" ? toFailure(status.message) : null);

  return (
    <>
      <ServerHeader server={server} action={action} />
      {/* What connecting reveals is under About: here it would move the tabs from under a click. */}
      <Facts
        facts={{ Address: <code>{addressOf(settings.transport)}</code>, Tenant: settings.tenant }}
      />
      <SignInOffer id={id} />
      <ErrorNote
        error={isAwaited(tools) || server.signIn === "needed" ? null : failure}
        actions={
          <>
            <button type="button" onClick={() => openDialog({ type: "server", server })}>
              Change settings
            </button>
            <button type="button" onClick={() => tools.refetch()}>
              Try again
            </button>
          </>
        }
      />
      <ErrorNote error={action.error} />
      {server.wantsRoots && (
        <Callout
          tone="ask"
          actions={
            <button
              type="button"
              className="primary"
              onClick={() => action.perform(() => addFolder(settings.roots, setRoots))}
            >
              Choose a folder…
            </button>
          }
        >
          <strong>It asked which folders it may read</strong>
          <p className="dim">None are saved, so it was given none.</p>
        </Callout>
      )}
      {missingRoots.length > 0 && (
        <Callout tone="warn">
          No longer there, and left out of its roots: <code>{missingRoots.join(", ")}</code>
        </Callout>
      )}
      <Problems server={server} />
      <Tabs
        label="About this server"
        names={TABS}
        counts={{ Roots: settings.roots.length, Log: log.data?.length }}
        current={tab}
        onChange={setTab}
      >
        {tab === "Tools" && <ToolList server={id} tools={tools.data} loading={isAwaited(tools)} />}
        {tab === "Roots" && (
          <>
            <p className="dim">When it asks which folders it may work in, it is told these.</p>
            <FolderList folders={settings.roots} missing={missingRoots} onChange={setRoots} />
          </>
        )}
        {tab === "Approval" && <ApprovalTab server={server} />}
        {tab === "About" && <About status={status} />}
        {tab === "Log" && <LogView log={log} />}
      </Tabs>
    </>
  );
}

function ServerHeader({ server, action }: { server: ServerView; action: Action }) {
  const signOut = () => action.perform(() => execute({ type: "signOut", server: server.id }));
  const { word, tone } = describeStatus(server);
  return (
    <header>
      <div className="row">
        <h1 className="cut">{server.settings.name}</h1>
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
        <MenuButton label="More actions" items={rarerItems(server)} />
      </div>
    </header>
  );
}

function About({ status }: { status: ServerStatus }) {
  if (status.type !== "connected") {
    return <Empty title="Not known yet">The server describes itself once it is connected.</Empty>;
  }
  const { software, protocol, capabilities } = status;
  return (
    <Facts
      facts={{ Software: software, Protocol: protocol, Capabilities: capabilities.join(", ") }}
    />
  );
}

function Problems({ server }: { server: ServerView }) {
  if (server.problems.length === 0) return null;
  return (
    <Callout tone="warn">
      <ul className="problems">
        {server.problems.toReversed().map(({ at, message }) => (
          <li key={`${at} ${message}`}>
            <time className="dim">{formatClock(at)}</time>
            <LongText text={message} />
          </li>
        ))}
      </ul>
    </Callout>
  );
}
