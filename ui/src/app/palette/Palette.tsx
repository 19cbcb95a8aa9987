// The command palette: type a few letters of an action, view, server, tool, saved call or run.

import { Search } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useState } from "react";
import { flushSync } from "react-dom";
import { Dialog } from "../../shared/components/Dialog";
import { verbatim } from "../../shared/components/fields";
import { keysOf, showKeys } from "../../shared/platform/keys";
import { clip } from "../../shared/text/text";
import { closeDialog } from "../../state/navigation";
import { type Action, PALETTE } from "./actions";
import { perform } from "./shortcuts";
import { useEntries } from "./useEntries";
import "./palette.css";

export function Palette() {
  const id = useId();
  const [typed, setTyped] = useState("");
  const [active, setActive] = useState(0);
  const { groups, loading } = useEntries(typed);
  const actions = groups.flatMap((group) => group.actions);
  const activeId = active < actions.length ? `${id}${active}` : undefined;

  // biome-ignore lint/correctness/useExhaustiveDependencies: other words put another entry there
  useEffect(() => {
    document.getElementById(activeId ?? "")?.scrollIntoView({ block: "nearest" });
  }, [activeId, typed]);

  function choose(action: Action | undefined) {
    if (!action) return;
    // Closing gives the focus back, which must come before an action that moves it.
    flushSync(closeDialog);
    void perform(action);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) setActive((active + step + actions.length) % actions.length || 0);
    else if (event.key === "Enter") choose(actions[active]);
    else if (keysOf(event) === PALETTE.keys && !event.repeat) closeDialog();
    else if (event.key !== "Tab") return;
    event.preventDefault();
  }

  function option(action: Action) {
    const index = actions.indexOf(action);
    return (
      // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the field has the focus and takes the keys
      <div
        key={index}
        id={`${id}${index}`}
        className="row"
        role="option"
        aria-selected={index === active}
        onMouseDown={(event) => event.preventDefault()}
        onClick={() => choose(action)}
      >
        <span className="cut">{clip(action.name, 200)}</span>
        <span className="grow cut dim">{clip(action.detail ?? "", 200)}</span>
        {action.keys && <kbd>{showKeys(action.keys)}</kbd>}
      </div>
    );
  }

  return (
    <Dialog label={PALETTE.name} closesOutside onClose={closeDialog}>
      <div className="palette-field row">
        <Search className="dim" />
        <input
          {...verbatim}
          data-autofocus
          role="combobox"
          aria-label="Find a command"
          aria-autocomplete="list"
          aria-expanded={actions.length > 0}
          aria-controls={id}
          aria-activedescendant={activeId}
          placeholder="Find an action, server, tool, saved call or run"
          value={typed}
          onChange={(event) => {
            setTyped(event.target.value);
            setActive(0);
          }}
          onKeyDown={onKeyDown}
        />
        <kbd>Esc</kbd>
      </div>
      <div id={id} className="palette" role="listbox" aria-label="Commands" hidden={!activeId}>
        {groups.map(({ title, actions }) => (
          // biome-ignore lint/a11y/useSemanticElements: a fieldset is no group of options
          <div key={title} role="group" aria-label={title}>
            <div className="caption" aria-hidden>
              {title}
            </div>
            {actions.map(option)}
          </div>
        ))}
      </div>
      {!activeId && (
        <p className="palette-empty dim" role="status">
          {loading ? "Searching…" : "Nothing matches. Try fewer words."}
        </p>
      )}
    </Dialog>
  );
}
