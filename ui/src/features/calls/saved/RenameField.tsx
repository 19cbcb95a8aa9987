// Takes a saved call's place in the left pane while it gets a new name.

import { type KeyboardEvent, useState } from "react";
import { execute, type SavedCall } from "../../../backend";
import { verbatim } from "../../../shared/components/fields";
import { notifyFailure } from "../../../state/notices";

type Props = { saved: SavedCall; onDone: (how: { byKey: boolean }) => void };

/** Enter saves. Esc, or going elsewhere in the window, leaves the name as it was. */
export function RenameField({ saved, onDone }: Props) {
  const [name, setName] = useState(saved.name);

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
    // The key would go on to press the button that gets the focus.
    event.preventDefault();
    const done = () => onDone({ byKey: true });
    if (event.key === "Escape" || name === saved.name) done();
    else execute({ type: "renameSavedCall", call: saved.id, name }).then(done, notifyFailure);
  }

  return (
    <input
      {...verbatim}
      ref={focusAndSelect}
      className="rename-field"
      aria-label={`New name for ${saved.name}`}
      value={name}
      onChange={(event) => setName(event.target.value)}
      onKeyDown={onKeyDown}
      onBlur={() => document.hasFocus() && onDone({ byKey: false })}
    />
  );
}

function focusAndSelect(field: HTMLInputElement | null) {
  field?.focus();
  field?.select();
}
