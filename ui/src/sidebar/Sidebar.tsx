// The left pane: the views with their counts, the servers with their states, and the saved calls.

import {
  CirclePause,
  Command,
  FileInput,
  FolderPlus,
  Import,
  List,
  ListChecks,
  LoaderCircle,
  Plus,
  Power,
  Settings,
} from "lucide-react";
import { memo, type ReactNode } from "react";
import type { ServerId, ServerView } from "../backend";
import { requestQuit } from "../host/quit";
import { formatCount } from "../lib/text";
import { showKeys } from "../palette/keys";
import { SavedCalls } from "../saved/SavedCalls";
import { describeStatus } from "../servers/status";
import { useEngine } from "../state/engine";
import { openDialog, showView, useNavigation, type View } from "../state/navigation";
import "./sidebar.css";

const WANTS_ROOTS = "Asked which folders it may read";

export const Sidebar = memo(() => {
  const servers = useEngine((mirror) => mirror.servers);
  const total = useEngine((mirror) => mirror.overview.totalRuns);
  const roster = useEngine((mirror) => mirror.roster);
  const inputs = useEngine((mirror) => mirror.inputs);
  const rules = useEngine((mirror) => mirror.library.rules.length);

  const unowned = inputs.filter((input) => input.run === null).length;
  const liveOn = new Map<ServerId, number>();
  let asking = 0;
  for (const { serverId, needsPerson } of roster.values()) {
    liveOn.set(serverId, (liveOn.get(serverId) ?? 0) + 1);
    if (needsPerson) asking += 1;
  }

  return (
    <nav className="sidebar" aria-label="Views and servers">
      <div className="sidebar-places">
        <Item view={{ type: "needsYou" }} icon={<CirclePause className="ask" />} name="Needs you">
          <Count count={asking + unowned} urgent />
        </Item>
        <Item view={{ type: "active" }} icon={<LoaderCircle className="work" />} name="Active">
          <Count count={roster.size - asking} />
        </Item>
        <Item view={{ type: "all" }} icon={<List />} name="All runs">
          <Count count={total} />
        </Item>
        <SavedCalls />
        <h2 className="caption">Servers</h2>
        {servers.map((server) => (
          <ServerItem key={server.id} server={server} live={liveOn.get(server.id) ?? 0} />
        ))}
        <Door icon={<Plus />} name="Add server" onClick={() => openDialog({ type: "server" })} />
        <Door
          icon={<Import />}
          name="Import servers"
          onClick={() => openDialog({ type: "import" })}
        />
      </div>
      <div>
        <Item view={{ type: "rules" }} icon={<ListChecks />} name="Rules">
          <Count count={rules} />
        </Item>
        {servers.length > 0 && (
          <Door
            icon={<FileInput />}
            name="Resume from file"
            onClick={() => openDialog({ type: "resume" })}
          />
        )}
        <Door icon={<Command />} name="Commands" onClick={() => openDialog({ type: "palette" })}>
          <kbd>{showKeys("Ctrl+K")}</kbd>
        </Door>
        <Door
          icon={<Settings />}
          name="Settings"
          onClick={() => openDialog({ type: "settings" })}
        />
        <Door icon={<Power />} name="Quit" onClick={requestQuit} />
      </div>
    </nav>
  );
});

function ServerItem({ server, live }: { server: ServerView; live: number }) {
  const { word, tone } = describeStatus(server);
  const speaksUp = tone !== "ok" && tone !== "dim";
  return (
    <Item
      view={{ type: "server", server: server.id }}
      icon={<span className={`dot ${tone}`} role="img" aria-label={word} title={word} />}
      name={server.settings.name}
    >
      {server.wantsRoots && (
        <span className="row ask" role="img" aria-label={WANTS_ROOTS} title={WANTS_ROOTS}>
          <FolderPlus />
        </span>
      )}
      {speaksUp ? <small className="dim">{word.toLowerCase()}</small> : <Count count={live} />}
    </Item>
  );
}

type Labelled = { icon: ReactNode; name: string; children?: ReactNode };

function Item({ view, icon, name, children }: Labelled & { view: View }) {
  const place = (it: View) => (it.type === "server" ? it.server : it.type);
  const current = useNavigation((state) => place(state.view) === place(view));
  return (
    <button type="button" className="row" aria-current={current} onClick={() => showView(view)}>
      {icon}
      <span className="grow cut">{name}</span>
      {children}
    </button>
  );
}

/** Leads to a dialog rather than a view. */
function Door({ icon, name, children, onClick }: Labelled & { onClick: () => void }) {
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
