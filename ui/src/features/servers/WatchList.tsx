// The files and folders whose changes restart a server.

import { X } from "lucide-react";
import { FieldGroup, verbatim } from "../../shared/components/fields";
import { IconButton } from "../../shared/components/IconButton";
import { addFolder } from "../../shared/servers/FolderList";
import { notifyFailure } from "../../state/notices";

type Props = { value: string[]; onChange: (paths: string[]) => void };

export function WatchList({ value: paths, onChange }: Props) {
  return (
    <FieldGroup label="Restart when these change">
      {paths.map((path, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a row is known only by its place
        <div key={index} className="row">
          <input
            {...verbatim}
            className="mono"
            aria-label={`Watched path ${index + 1}`}
            placeholder="~/project/server.py"
            value={path}
            onChange={(event) => onChange(paths.with(index, event.target.value))}
          />
          <IconButton
            icon={X}
            label={`Remove watched path ${index + 1}`}
            onClick={() => onChange(paths.toSpliced(index, 1))}
          />
        </div>
      ))}
      <div className="row">
        <button type="button" onClick={() => addFolder(paths, onChange).catch(notifyFailure)}>
          Watch a folder…
        </button>
        <button type="button" onClick={() => onChange([...paths, ""])}>
          Type a path
        </button>
      </div>
      <p className="hint">For a server that you are writing. What git ignores does not count.</p>
    </FieldGroup>
  );
}
