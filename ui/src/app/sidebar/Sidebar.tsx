// The left pane: the views with their counts, the servers with their states, and the saved calls.

import {
  Bot,
  ChartNoAxesGantt,
  CirclePause,
  CircleX,
  Command,
  FolderPlus,
  Import,
  List,
  ListChecks,
  LoaderCircle,
  Plus,
  Power,
  Settings,
} from "lucide-react";
import { type MouseEventHandler, memo, type ReactNode } from "react";
import type { ServerId, ServerView } from "../../backend";
import { SavedCalls } from "../../features/calls/saved/SavedCalls";
import { openServerMenu } from "../../features/servers/menu";
import { describeStatus } from "../../features/servers/status";
import { Tip } from "../../shared/components/Tip";
import { showKeys } from "../../shared/platform/keys";
import { formatCount } from "../../shared/text/text";
import { useEngine } from "../../state/engine";
import { openDialog, showView, useNavigation, type View } from "../../state/navigation";
import { requestQuit } from "../../state/quit";
import { useUnseen } from "../../state/unseen";
import "./sidebar.css";

const WANTS_ROOTS = "Asked which folders it may read";

export const Sidebar = memo(() => {
  const servers = useEngine((engine) => engine.servers);
  const total = useEngine((engine) => engine.overview.totalRuns);
  const listed = useEngine((engine) => engine.listed);
  const inputs = useEngine((engine) => engine.inputs);
  const rules = useEngine((engine) => engine.library.rules.length + engine.library.policies.length);
  const unseen = useUnseen().count;

  const unowned = inputs.filter((input) => input.run === null).length;
  const liveOn = new Map<ServerId, number>();
  let asking = 0;
  for (const { serverId, needsPerson } of listed.values()) {
    liveOn.set(serverId, (liveOn.get(serverId) ?? 0) + 1);
    if (needsPerson) asking += 1;
  }

  return (
    <nav className="sidebar" aria-label="Views and servers">
      <div className="sidebar-places">
        <Item view={{ type: "overview" }} icon={<ChartNoAxesGantt />} name="Overview" />
        <Item view={{ type: "needsYou" }} icon={<CirclePause className="ask" />} name="Needs you">
          <Count count={asking + unowned} urgent />
        </Item>
        <Item view={{ type: "active" }} icon={<LoaderCircle className="work" />} name="Active">
          <Count count={listed.size - asking} />
        </Item>
        <Item view={{ type: "wrong" }} icon={<CircleX className="bad" />} name="Went wrong">
          {unseen > 0 && (
            <span className="figure bad">
              {formatCount(unseen)} <span className="if-wide">new</span>
            </span>
          )}
        </Item>
        <Item view={{ type: "all" }} icon={<List />} name="All runs">
          <Count count={total} />
        </Item>
        <SavedCalls />
        <h2 className="caption">Servers</h2>
        {servers.map((server) => (
          <ServerItem key={server.id} server={server} live={liveOn.get(server.id) ?? 0} />
        ))}
        <DialogButton
          icon={<Plus />}
          name="Add server"
          onClick={() => openDialog({ type: "server" })}
        />
        <DialogButton
          icon={<Import />}
          name="Import servers"
          onClick={() => openDialog({ type: "import" })}
        />
      </div>
      <div>
        <Item view={{ type: "agents" }} icon={<Bot />} name="Agents" />
        <Item view={{ type: "rules" }} icon={<ListChecks />} name="Rules">
          <Count count={rules} />
        </Item>
        <DialogButton
          icon={<Command />}
          name="Commands"
          onClick={() => openDialog({ type: "palette" })}
        >
          <kbd>{showKeys("Ctrl+K")}</kbd>
        </DialogButton>
        <DialogButton
          icon={<Settings />}
          name="Settings"
          onClick={() => openDialog({ type: "settings" })}
        />
        <DialogButton icon={<Power />} name="Quit" onClick={requestQuit} />
      </div>
    </nav>
  );
});

function ServerItem({ server, live }: { server: ServerView; live: number }) {
  const { word, tone } = describeStatus(server);
  const needsAttention = tone !== "ok" && tone !== "dim";
  return (
    <Item
      view={{ type: "server", server: server.id }}
      icon={
        <Tip text={word}>
          <span className={`dot ${tone}`} role="img" aria-label={word} />
        </Tip>
      }
      name={server.settings.name}
      onContextMenu={(event) => openServerMenu(event, server)}
    >
      {server.wantsRoots && (
        <Tip text={WANTS_ROOTS}>
          <span className="row ask" role="img" aria-label={WANTS_ROOTS}>
            <FolderPlus />
          </span>
        </Tip>
      )}
      {needsAttention ? (
        <small className="dim">{word.toLowerCase()}</small>
      ) : (
        <Count count={live} />
      )}
    </Item>
  );
}

type Labelled = { icon: ReactNode; name: string; children?: ReactNode };

type ItemProps = Labelled & { view: View; onContextMenu?: MouseEventHandler };

function Item({ view, icon, name, children, onContextMenu }: ItemProps) {
  const place = (it: View) => (it.type === "server" ? it.server : it.type);
  const current = useNavigation((state) => place(state.view) === place(view));
  return (
    <button
      type="button"
      className="row"
      aria-current={current}
      onClick={() => showView(view)}
      onContextMenu={onContextMenu}
    >
      {icon}
      <span className="grow cut">{name}</span>
      {children}
    </button>
  );
}

/** Leads to a dialog rather than a view. */
function DialogButton({ icon, name, children, onClick }: Labelled & { onClick: () => void }) {
  return (
    <button type="button" className="row dim" onClick={onClick}>
      {icon}
      <span className="grow cut">{name}</span>
      {children}
    </button>
  );
}

function Count({ count, urgent }: { count: number; urgent?: boolean }) {
  if (count === 0) return null;
  return <span className={urgent ? "figure urgent" : "figure dim"}>{formatCount(count)}</span>;
}
