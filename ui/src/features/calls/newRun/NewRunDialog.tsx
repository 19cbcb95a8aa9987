// New run: choose a server and one of its tools, then fill in the call.

import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { execute, type KnownTool, type ServerId, type ServerView } from "../../../backend";
import { Dialog } from "../../../shared/components/Dialog";
import { Empty } from "../../../shared/components/Empty";
import { ErrorNote } from "../../../shared/components/ErrorNote";
import { verbatim } from "../../../shared/components/fields";
import { IconButton } from "../../../shared/components/IconButton";
import { Select } from "../../../shared/components/Select";
import { EditServerButton } from "../../../shared/servers/EditServerButton";
import { SignInOffer } from "../../../shared/servers/SignIn";
import { searchTools, useKnownTools, useTools } from "../../../shared/servers/useTools";
import { clip } from "../../../shared/text/text";
import { useEngine } from "../../../state/engine";
import { closeDialog, type RunToRepeat } from "../../../state/navigation";
import { selectedRun } from "../../../state/openRun";
import { isAwaited } from "../../../state/queries";
import { CallForm } from "./CallForm";
import { ToolPicker } from "./ToolPicker";
import { ToolsElsewhere } from "./ToolsElsewhere";
import "./newRun.css";

type Props = { server?: ServerId; tool?: string; again?: RunToRepeat };

export function NewRunDialog({ server: wanted, tool, again }: Props) {
  const servers = useEngine((engine) => engine.servers);
  const [serverId, setServerId] = useState(
    () => wanted ?? again?.summary.serverId ?? serverInSight(),
  );
  const [named, setNamed] = useState({ server: wanted, name: tool });
  // One id for the dialog's life, so that submitting twice starts one run.
  const [runId] = useState(() => crypto.randomUUID());
  const server = servers.find(({ id }) => id === serverId) ?? servers[0];
  const title = again ? "Run again" : "New run";

  return (
    <Dialog label={title} size="large" onClose={closeDialog}>
      <header>
        <h2>{title}</h2>
        <span className="dim">on</span>
        <Select
          className="server-choice"
          aria-label="Server"
          options={servers.map(({ id, settings }) => [id, settings.name])}
          value={server?.id}
          onChange={setServerId}
        />
        <span className="grow" />
        <IconButton icon={X} label="Close" onClick={closeDialog} />
      </header>
      {server && (
        <Tools
          key={server.id}
          server={server}
          runId={runId}
          first={server.id === named.server ? named.name : undefined}
          onLeaveFor={(elsewhere) => {
            setNamed(elsewhere);
            setServerId(elsewhere.server);
          }}
          again={again?.summary.serverId === server.id ? again : undefined}
        />
      )}
    </Dialog>
  );
}

function serverInSight(): ServerId | undefined {
  return selectedRun()?.serverId;
}

/** Enter alone in the search takes the tool, and starts nothing. */
function enterForm(event: KeyboardEvent) {
  if (event.nativeEvent.isComposing || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const controls = ".new-run form :is(input, .select, textarea, [type=submit])";
  document.querySelector<HTMLElement>(controls)?.focus();
}

type ToolsProps = {
  server: ServerView;
  runId: string;
  first?: string;
  again?: RunToRepeat;
  onLeaveFor: (tool: KnownTool) => void;
};

function Tools({ server, runId, first, again, onLeaveFor }: ToolsProps) {
  const listing = useTools(server.id);
  const last = useQuery({
    queryKey: ["lastArguments", server.id],
    queryFn: async () => new Map(await execute({ type: "listLastArguments", server: server.id })),
  });
  // No form opens before its arguments are known, or they would replace what was typed.
  const tools = last.isPending ? undefined : listing.data;
  const { error } = listing;
  const known = useKnownTools().filter((it) => it.server !== server.id);
  const [search, setSearch] = useState("");
  const [chosen, setChosen] = useState(first ?? again?.call?.tool);
  const matches = searchTools(tools ?? [], search);
  const elsewhere = search.trim() ? searchTools(known, search) : [];
  // A tool that was asked for by name and is gone must not be replaced by another unnoticed.
  const tool = chosen === undefined ? matches[0] : tools?.find(({ name }) => name === chosen);

  // Going to another server's tool replaces the control that had the focus.
  const searchField = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (first) searchField.current?.focus();
  }, [first]);

  function enter(event: KeyboardEvent) {
    if (tools && !tool && elsewhere[0] && !event.nativeEvent.isComposing) onLeaveFor(elsewhere[0]);
    else enterForm(event);
  }

  function step(event: KeyboardEvent) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    const next = matches[(tool ? matches.indexOf(tool) : -1) + by];
    if (next) setChosen(next.name);
  }

  return (
    <div className="new-run">
      <div className="tool-picker">
        <input
          {...verbatim}
          ref={searchField}
          data-autofocus
          aria-label="Search tools"
          placeholder="Search tools"
          value={search}
          onChange={(event) => {
            setSearch(event.target.value);
            setChosen(undefined);
          }}
          onKeyDown={(event) => (event.key === "Enter" ? enter(event) : step(event))}
        />
        <ToolPicker tools={matches} chosen={tool} onChoose={setChosen} onKeyDown={step} />
        <ToolsElsewhere tools={elsewhere} onChoose={onLeaveFor} />
      </div>
      {tool ? (
        <CallForm
          key={tool.name}
          server={server}
          tool={tool}
          runId={runId}
          again={again?.call?.tool === tool.name ? again : undefined}
          lastArguments={last.data?.get(tool.name)}
        />
      ) : isAwaited(listing) || last.isPending ? (
        <Empty title="Connecting…">A server's first start can take a while.</Empty>
      ) : error ? (
        <div className="dialog-body">
          {server.signIn === "needed" ? (
            <SignInOffer id={server.id} />
          ) : (
            <ErrorNote error={error} />
          )}
          <div className="row">
            <button type="button" onClick={() => listing.refetch()}>
              Try again
            </button>
            <EditServerButton id={server.id} />
          </div>
        </div>
      ) : (
        <Empty
          title={chosen ? `This server no longer offers ${clip(chosen, 100)}` : "No tools found"}
        >
          Choose another server, or change the search.
        </Empty>
      )}
    </div>
  );
}
