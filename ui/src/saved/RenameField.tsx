// Takes a saved call's place in the left pane while it gets a new name.

import { type KeyboardEvent, useState } from "react";
import { execute, type SavedCall } from "../backend";
import { verbatim } from "../components/fields";
import { useEngine } from "../state/engine";
import { notifyFailure } from "../state/notices";
import { findNamed } from "./names";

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
    else rename(saved, name).then(done, notifyFailure);
  }

  return (
    <input
      {...verbatim}
      ref={begin}
      className="rename-field"
      aria-label={`New name for ${saved.name}`}
      value={name}
      onChange={(event) => setName(event.target.value)}
      onKeyDown={onKeyDown}
      onBlur={() => document.hasFocus() && onDone({ byKey: false })}
    />
  );
}

function begin(field: HTMLInputElement | null) {
  field?.focus();
  field?.select();
}

/** Saving under the same id replaces the call. */
async function rename({ id, server, call, options }: SavedCall, name: string) {
  const others = useEngine.getState().library.savedCalls.filter((it) => it.id !== id);
  if (findNamed(others, name)) throw new Error("Another saved call has this name.");
  // The engine takes a saved secret only from a run.
  if (options.headers.some(({ value }) => value.includes("${secret:"))) {
    throw new Error(
      "A call with a secret header cannot be renamed. Save a run of it under the new name.",
    );
  }
  const { tool, arguments: args, task, taskTtl } = call;
  const run = { id, server, tool, arguments: args, options, task, taskTtl, again: null };
  await execute({ type: "saveCall", name, run });
}
