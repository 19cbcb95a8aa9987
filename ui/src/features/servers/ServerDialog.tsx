// Adds a server or changes one.

import { useState } from "react";
import type { ServerView } from "../../backend";
import { Disclosure } from "../../shared/components/Disclosure";
import { FormDialog } from "../../shared/components/FormDialog";
import { FieldGroup, fieldsOf, SelectField, TextField } from "../../shared/components/fields";
import { Segmented } from "../../shared/components/Segmented";
import { LimitFields } from "../../shared/options/OptionFields";
import { SettingList } from "../../shared/options/SettingList";
import { FolderList } from "../../shared/servers/FolderList";
import { useEngine } from "../../state/engine";
import { closeDialog, showView } from "../../state/navigation";
import { OAuthFields } from "./OAuthFields";
import { PastedLine, usePastedLine } from "./PastedLine";
import { RenameWarning } from "./RenameWarning";
import { addServer, saveDraft } from "./saveServer";
import { type SettingsDraft, startSettings } from "./settings";
import { WatchList } from "./WatchList";

const KINDS = [
  ["stdio", "Command"],
  ["http", "URL"],
  ["sample", "Sample"],
] as const;

const PROTOCOLS = [
  ["auto", "Find out"],
  ["modern", "Modern (2026-07-28)"],
  ["legacy", "Legacy (2025-11-25 and older)"],
  ["sse", "Old HTTP+SSE (2024)"],
] as const;

const ON_AMBIGUOUS = [
  ["refuse", "Refuse it"],
  ["ask", "Ask me, naming the runs it could belong to"],
] as const;

export function ServerDialog({ server }: { server?: ServerView }) {
  const [draft, setDraft] = useState(() => startSettings(server?.settings));
  const change = (part: Partial<SettingsDraft>) => setDraft((old) => ({ ...old, ...part }));
  const field = fieldsOf(draft, change);
  const pasted = usePastedLine(setDraft);
  const sampleIsTaken = useEngine((engine) =>
    engine.servers.some((it) => it.settings.transport.type === "sample" && it.id !== server?.id),
  );

  async function save() {
    const settled = await pasted.settle(draft);
    const saved = await (server ? saveDraft(server, settled) : addServer(settled));
    closeDialog();
    if (!server) showView({ type: "server", server: saved.id });
  }

  return (
    <FormDialog title={server ? "Edit server" : "Add a server"} submit="Save" onSubmit={save}>
      {!server && <PastedLine {...pasted} />}
      <TextField
        label="Name"
        placeholder={draft.kind === "sample" ? "sample" : undefined}
        focused={server !== undefined}
        {...field("name")}
      />
      {server && draft.name.trim() !== server.settings.name && (
        <RenameWarning oldName={server.settings.name} />
      )}
      <Segmented
        label="How it is reached"
        options={KINDS.filter(([kind]) => kind !== "sample" || !sampleIsTaken)}
        {...field("kind")}
      />
      <Address draft={draft} change={change} />
      <FieldGroup label="Roots">
        <FolderList
          folders={draft.roots}
          missing={server?.missingRoots}
          onChange={(roots) => change({ roots })}
        />
        <p className="hint">The folders that it is told it may work in, when it asks.</p>
      </FieldGroup>
      {draft.kind === "stdio" && <WatchList {...field("watch")} />}
      <Disclosure title="Advanced">
        <Advanced draft={draft} change={change} />
      </Disclosure>
      {draft.kind === "http" && (
        <OAuthFields draft={draft.oauth} onChange={(oauth) => change({ oauth })} />
      )}
    </FormDialog>
  );
}

type PartProps = { draft: SettingsDraft; change: (part: Partial<SettingsDraft>) => void };

function Address({ draft, change }: PartProps) {
  const field = fieldsOf(draft, change);
  if (draft.kind === "sample") {
    return <p className="dim">A server built into Taskwatch, whose tools only pretend to work.</p>;
  }
  if (draft.kind === "http") {
    return (
      <>
        <TextField label="URL" placeholder="https://example.com/mcp" mono {...field("url")} />
        <SettingList
          noun="header"
          settings={draft.headers}
          onChange={(headers) => change({ headers })}
        />
      </>
    );
  }
  return (
    <>
      <TextField
        label="Command"
        hint="With its arguments. Put quotes around any that hold spaces or backslashes."
        placeholder="npx -y @modelcontextprotocol/server-everything"
        mono
        {...field("commandLine")}
      />
      <SettingList noun="variable" settings={draft.env} onChange={(env) => change({ env })} />
    </>
  );
}

function Advanced({ draft, change }: PartProps) {
  const field = fieldsOf(draft, change);
  return (
    <>
      {draft.kind === "stdio" && (
        <div className="pair">
          <TextField label="Working folder" mono {...field("cwd")} />
          <TextField
            label="Environment file"
            placeholder="~/project/.env"
            mono
            {...field("envFile")}
          />
        </div>
      )}
      {draft.kind !== "sample" && (
        <TextField
          label="Project folder"
          hint="For your own runs. An agent's session uses the agent's folder instead."
          mono
          {...field("project")}
        />
      )}
      <LimitFields draft={draft} onChange={change} />
      <div className="pair">
        <SelectField label="Protocol" options={PROTOCOLS} {...field("protocol")} />
        <TextField
          label="Tenant"
          hint="Tells apart accounts at one address."
          {...field("tenant")}
        />
      </div>
      <SelectField
        label="When a question names no run"
        options={ON_AMBIGUOUS}
        {...field("onAmbiguous")}
      />
    </>
  );
}
