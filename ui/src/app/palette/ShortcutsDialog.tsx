// Lists the keys.

import { X } from "lucide-react";
import { Dialog } from "../../shared/components/Dialog";
import { IconButton } from "../../shared/components/IconButton";
import { showKeys } from "../../shared/platform/keys";
import { closeDialog } from "../../state/navigation";
import { RUN_SHORTCUTS, SHORTCUTS } from "./actions";
import "./palette.css";

const IN_PLACE = [
  { name: "Walk a list", keys: "↑ ↓ Home End" },
  { name: "Open a run's question", keys: "Enter" },
  { name: "Select several runs", keys: "Shift+↑ ↓" },
  { name: "Select all that are listed", keys: "Ctrl+A" },
  { name: "Delete the selected runs", keys: "Delete" },
  { name: "A run's menu", keys: "Shift+F10" },
  { name: "Zoom the overview", keys: "+ −" },
  { name: "Change tab or pane width", keys: "← →" },
  { name: "Start a run, or save", keys: "Ctrl+Enter" },
  { name: "Close, or put a question off", keys: "Esc" },
];

export function ShortcutsDialog() {
  return (
    <Dialog label="Keyboard shortcuts" onClose={closeDialog}>
      <header>
        <h2 className="grow">Keyboard shortcuts</h2>
        <IconButton icon={X} label="Close" onClick={closeDialog} />
      </header>
      <div className="dialog-body">
        <div className="pair shortcuts">
          <Keys title="Outside a dialog" entries={SHORTCUTS} />
          <div className="stack">
            <Keys title="Where the focus is" entries={IN_PLACE} />
            <Keys title="For the open run" entries={RUN_SHORTCUTS} />
          </div>
        </div>
        <p className="hint">
          No shortcut answers a question. Tab to the button that you mean, and press Enter.
        </p>
      </div>
    </Dialog>
  );
}

function Keys({ title, entries }: { title: string; entries: { name: string; keys?: string }[] }) {
  return (
    <div>
      <h3 className="caption">{title}</h3>
      <dl>
        {entries.map(({ name, keys = "" }) => (
          <div key={name} className="row">
            <dt className="grow">{name}</dt>
            <dd>
              <kbd>{showKeys(keys)}</kbd>
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
