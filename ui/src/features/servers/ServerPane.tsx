// The right pane for one server: its state, what it offers, its roots and its log.

import type { ComponentType } from "react";
import { execute, type ServerId, type ServerView, toFailure } from "../../backend";
import { Callout } from "../../shared/components/Callout";
import { Empty } from "../../shared/components/Empty";
import { ErrorNote } from "../../shared/components/ErrorNote";
import { LongText } from "../../shared/components/LongText";
import { Tabs } from "../../shared/components/Tabs";
import { useAction } from "../../shared/hooks/useAction";
import { LogView, useLog } from "../../shared/logs/LogView";
import { EditedFileNote } from "../../shared/servers/EditedFileNote";
import { addFolder, FolderList } from "../../shared/servers/FolderList";
import { SignInOffer } from "../../shared/servers/SignIn";
import { useTools } from "../../shared/servers/useTools";
import { formatClock } from "../../shared/text/time";
import { findServer } from "../../state/engineState";
import { openDialog } from "../../state/navigation";
import { isAwaited } from "../../state/queries";
import { editServer } from "../../state/servers";
import { chooseServerTab, SERVER_TABS, useServerTab } from "../../state/serverTab";
import { About } from "./About";
import { OfferList } from "./offers/OfferList";
import { ServerHeader } from "./ServerHeader";
import { ToolList } from "./ToolList";
import "./servers.css";

type Props = {
  server: ServerView;
  /** The content of the Approval tab, which is another feature's. */
  approvalTab: ComponentType<{ server: ServerView }>;
};

export function ServerPane({ server, approvalTab: ApprovalTab }: Props) {
  const { id, settings, status, missingRoots, isStopped } = server;
  const tab = useServerTab((state) => state.tab);
  const tools = useTools(id, !isStopped);
  const action = useAction();
  const setRoots = (roots: string[]) => editServer(server, { roots });
  const failure = tools.error ?? (status.type === "failed" ? toFailure(status.message) : null);

  return (
    <>
      <ServerHeader server={server} action={action} />
      <SignInOffer id={id} />
      <ErrorNote
        error={isStopped || isAwaited(tools) || server.signIn === "needed" ? null : failure}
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
      <EditedFileNote server={server} />
      <Problems server={server} />
      <Tabs
        label="About this server"
        names={SERVER_TABS}
        counts={{ Roots: settings.roots.length }}
        current={tab}
        onChange={chooseServerTab}
      >
        {isStopped && (tab === "Tools" || tab === "Resources" || tab === "Prompts") ? (
          <Empty title="It is stopped">Start it, or call one of its tools.</Empty>
        ) : (
          <>
            {tab === "Tools" && <ToolList server={id} listing={tools} />}
            {(tab === "Resources" || tab === "Prompts") && (
              <OfferList key={tab} server={id} of={tab} />
            )}
          </>
        )}
        {tab === "Roots" && (
          <>
            <p className="dim">When it asks which folders it may work in, it is told these.</p>
            <FolderList folders={settings.roots} missing={missingRoots} onChange={setRoots} />
          </>
        )}
        {tab === "Approval" && <ApprovalTab server={server} />}
        {tab === "About" && <About server={server} />}
        {tab === "Log" && <ServerLog id={id} />}
      </Tabs>
    </>
  );
}

function ServerLog({ id }: { id: ServerId }) {
  const log = useLog({
    queryKey: ["serverLog", id],
    readAfter: (after) => execute({ type: "serverLog", server: id, after }),
    revision: (engine) => findServer(engine, id)?.logRevision,
  });
  return <LogView log={log} />;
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
