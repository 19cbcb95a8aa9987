// Listens for shortcuts. In a dialog they do nothing, so none can discard a form or hide a question.

import { keysOf } from "../../shared/platform/keys";
import { notifyFailure } from "../../state/notices";
import { isInTextField } from "../../state/typing";
import { type Action, RUN_SHORTCUTS, SHORTCUTS } from "./actions";

export function followShortcuts() {
  document.addEventListener("keydown", ignoreHeldEnter, { capture: true });
  document.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.isComposing) return;
    const keys = keysOf(event);
    const action = [...SHORTCUTS, ...RUN_SHORTCUTS].find((it) => it.keys === keys);
    if (!action || document.querySelector("dialog[open]")) return;
    if (keys.length === 1 && isInTextField()) return;
    event.preventDefault();
    if (!event.repeat) void perform(action);
  });
}

export async function perform(action: Action) {
  try {
    await action.perform();
  } catch (thrown) {
    notifyFailure(thrown);
  }
}

/** A held Enter would go on to press whatever gets the focus next, or one button many times. */
function ignoreHeldEnter(event: KeyboardEvent) {
  if (!event.repeat || event.key !== "Enter") return;
  event.stopPropagation();
  if (!(event.target instanceof HTMLTextAreaElement)) event.preventDefault();
}
