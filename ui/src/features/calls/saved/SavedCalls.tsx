// The saved calls in the left pane, each started with one click.

import { Pencil, Play, X } from "lucide-react";
import { useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { SavedCall } from "../../../backend";
import { IconButton } from "../../../shared/components/IconButton";
import { Tip } from "../../../shared/components/Tip";
import { clip } from "../../../shared/text/text";
import { useServer } from "../../../state/engine";
import { useLibrary } from "../../../state/library";
import { openDialog } from "../../../state/navigation";
import { RenameField } from "./RenameField";
import { startSavedCall } from "./start";
import "./saved.css";

export function SavedCalls() {
  const { savedCalls } = useLibrary();
  if (savedCalls.length === 0) return null;
  return (
    <>
      <h2 className="caption">Saved calls</h2>
      {savedCalls.map((saved) => (
        <Item key={saved.id} saved={saved} />
      ))}
    </>
  );
}

function Item({ saved }: { saved: SavedCall }) {
  const server = useServer(saved.server)?.settings.name ?? "a removed server";
  const { tool, arguments: args } = saved.call;
  const [renaming, setRenaming] = useState(false);
  const row = useRef<HTMLDivElement>(null);

  function stopRenaming({ byKey }: { byKey: boolean }) {
    if (!byKey) return setRenaming(false);
    flushSync(() => setRenaming(false));
    // The focus avoids the button that starts the call, which a second Enter would press.
    row.current?.querySelector<HTMLElement>(".icon")?.focus();
  }

  if (renaming) return <RenameField saved={saved} onDone={stopRenaming} />;
  return (
    <div ref={row} className="saved-call">
      <Tip text={`Start ${clip(tool, 100)} on ${server}\n${clip(args, 300)}`}>
        <button
          type="button"
          className="row grow"
          aria-label={`Start ${saved.name}`}
          // The second click of a double click may come after the first run has started.
          onClick={(event) => event.detail < 2 && startSavedCall(saved.id)}
        >
          <Play className="dim" />
          <span className="cut">{saved.name}</span>
        </button>
      </Tip>
      <IconButton icon={Pencil} label={`Rename ${saved.name}`} onClick={() => setRenaming(true)} />
      <IconButton
        icon={X}
        label={`Remove ${saved.name}`}
        onClick={() => openDialog({ type: "removeSavedCall", call: saved })}
      />
    </div>
  );
}
