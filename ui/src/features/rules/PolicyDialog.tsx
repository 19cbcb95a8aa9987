// Adds a policy by hand.

import { Plus, X } from "lucide-react";
import { useState } from "react";
import {
  type ArgumentCondition,
  type ArgumentTest,
  execute,
  type Permission,
  type ServerId,
} from "../../backend";
import { FormDialog } from "../../shared/components/FormDialog";
import {
  FieldGroup,
  fieldsOf,
  SelectField,
  TextField,
  Tick,
  verbatim,
} from "../../shared/components/fields";
import { IconButton } from "../../shared/components/IconButton";
import { Segmented } from "../../shared/components/Segmented";
import { Select } from "../../shared/components/Select";
import { PERMISSIONS } from "../../shared/policies/permissions";
import { useEngine } from "../../state/engine";
import { closeDialog } from "../../state/navigation";
import "./rules.css";

type Row = ArgumentCondition & { key: number };
type Draft = {
  server: ServerId;
  permission: Permission;
  tool: string;
  rows: Row[];
  readOnly: boolean;
  client: string;
  folder: string;
};

export function PolicyDialog({ server }: { server?: ServerId }) {
  const servers = useEngine((engine) => engine.servers);
  const [draft, setDraft] = useState<Draft>({
    server: server ?? servers[0]?.id ?? "",
    // A new policy lets nothing through unasked until the person says so.
    permission: "ask",
    tool: "",
    rows: [],
    readOnly: false,
    client: "",
    folder: "",
  });
  const field = fieldsOf(draft, (part) => setDraft({ ...draft, ...part }));

  async function add() {
    const { server, permission, tool, rows, readOnly, client, folder } = draft;
    const given = (text: string) => text.trim() || null;
    const conditions = {
      tool: given(tool),
      arguments: rows.map(({ pointer, test, value }) => ({ pointer: pointer.trim(), test, value })),
      readOnly,
      client: given(client),
      folder: given(folder),
    };
    await execute({ type: "addPolicy", server, permission, conditions });
    closeDialog();
  }

  return (
    <FormDialog title="Add a policy" submit="Add" onSubmit={add}>
      <Segmented label="What happens to the call" options={PERMISSIONS} {...field("permission")} />
      <div className="pair">
        <SelectField
          label="Server"
          options={servers.map((it) => [it.id, it.settings.name])}
          {...field("server")}
        />
        <TextField
          label="Tool"
          placeholder="Any, or such as write_*"
          mono
          focused
          {...field("tool")}
        />
      </div>
      <Tick label="Only tools that say they are read-only" {...field("readOnly")} />
      <ArgumentRows {...field("rows")} />
      <div className="pair">
        <TextField label="Agent" placeholder="Any" mono {...field("client")} />
        <TextField label="Agent's folder" placeholder="Any" mono {...field("folder")} />
      </div>
    </FormDialog>
  );
}

function ArgumentRows({
  value: rows,
  onChange,
}: {
  value: Row[];
  onChange: (rows: Row[]) => void;
}) {
  const change = (row: Row, part: Partial<Row>) =>
    onChange(rows.map((it) => (it === row ? { ...row, ...part } : it)));
  const key = (rows.at(-1)?.key ?? 0) + 1;
  return (
    <FieldGroup label="Arguments" className="argument-rows">
      {rows.map((row, index) => (
        <div key={row.key} className="row">
          <input
            {...verbatim}
            className="mono"
            aria-label={`Pointer ${index + 1}`}
            placeholder="/path"
            value={row.pointer}
            onChange={(event) => change(row, { pointer: event.target.value })}
          />
          <Select<ArgumentTest>
            aria-label={`Test ${index + 1}`}
            options={[
              ["glob", "is"],
              ["under", "is under"],
            ]}
            value={row.test}
            onChange={(test) => change(row, { test })}
          />
          <input
            {...verbatim}
            className="mono"
            aria-label={`Value ${index + 1}`}
            placeholder={row.test === "glob" ? "staging-*" : "/srv/project"}
            value={row.value}
            onChange={(event) => change(row, { value: event.target.value })}
          />
          <IconButton
            icon={X}
            label={`Remove condition ${index + 1}`}
            onClick={() => onChange(rows.filter((it) => it !== row))}
          />
        </div>
      ))}
      <button
        type="button"
        className="row start"
        onClick={() => onChange([...rows, { key, pointer: "", test: "glob", value: "" }])}
      >
        <Plus />
        Add condition
      </button>
    </FieldGroup>
  );
}
