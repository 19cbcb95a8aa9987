// Folders chosen with the system's own dialog.

import "./folders.css";
import { Folder, FolderX, X } from "lucide-react";
import { pickFolder } from "../../backend";
import { ErrorNote } from "../components/ErrorNote";
import { IconButton } from "../components/IconButton";
import { useAction } from "../hooks/useAction";

type Props = {
  folders: string[];
  missing?: string[];
  onChange: (folders: string[]) => unknown;
};

export function FolderList({ folders, missing = [], onChange }: Props) {
  const { error, perform } = useAction();
  const remove = async (folder: string) => onChange(folders.filter((it) => it !== folder));
  return (
    <div className="field">
      {folders.length > 0 && (
        <ul className="boxed-list folders">
          {folders.map((folder) => (
            <li key={folder} className="row">
              {missing.includes(folder) ? <FolderX className="bad" /> : <Folder className="dim" />}
              <code className="grow">{folder}</code>
              {missing.includes(folder) && <span className="pill bad">Missing, left out</span>}
              <IconButton
                icon={X}
                label={`Remove ${folder}`}
                onClick={() => perform(() => remove(folder))}
              />
            </li>
          ))}
        </ul>
      )}
      <button
        type="button"
        className="start"
        onClick={() => perform(() => addFolder(folders, onChange))}
      >
        Add folder…
      </button>
      <ErrorNote error={error} />
    </div>
  );
}

export async function addFolder(folders: string[], onChange: Props["onChange"]) {
  const folder = await pickFolder(folders.at(-1) ?? null);
  if (folder !== null && !folders.includes(folder)) await onChange([...folders, folder]);
}
