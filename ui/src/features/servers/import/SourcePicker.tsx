// Where to import from: this machine, a file, or pasted text.

import { type ImportSource, pickServerList } from "../../../backend";
import { fieldsOf, TextField, verbatim } from "../../../shared/components/fields";
import { Segmented } from "../../../shared/components/Segmented";
import { THIS_MACHINE } from "./usePreview";

/** It holds the fields of every kind, so that switching between kinds loses nothing. */
export type SourceDraft = { kind: ImportSource["type"]; path: string; text: string };

const KINDS = [
  ["found", "On this machine"],
  ["file", "From a file"],
  ["text", "Paste"],
] as const;

export function toSource({ kind, path, text }: SourceDraft): ImportSource | null {
  if (kind === "file") return path.trim() ? { type: "file", path: path.trim() } : null;
  if (kind === "text") return text.trim() ? { type: "text", text } : null;
  return THIS_MACHINE;
}

type Props = { draft: SourceDraft; onChange: (draft: SourceDraft) => void };

export function SourcePicker({ draft, onChange }: Props) {
  const change = (part: Partial<SourceDraft>) => onChange({ ...draft, ...part });
  const field = fieldsOf(draft, change);
  return (
    <>
      <Segmented label="Where to look" options={KINDS} {...field("kind")} />
      {draft.kind === "file" && (
        <div className="import-file">
          <TextField
            label="Settings file"
            placeholder="~/project/.mcp.json"
            mono
            {...field("path")}
          />
          <button
            type="button"
            onClick={async () => change({ path: (await pickServerList()) ?? draft.path })}
          >
            Choose a file…
          </button>
        </div>
      )}
      {draft.kind === "text" && (
        <textarea
          {...verbatim}
          className="mono"
          rows={7}
          aria-label="Settings to import"
          placeholder={
            'JSON or TOML, whole or in part:\n"files": { "command": "npx", "args": […] }'
          }
          value={draft.text}
          onChange={(event) => change({ text: event.target.value })}
        />
      )}
    </>
  );
}
