// Starts a saved call.

import { execute, type SavedCallId } from "../../../backend";
import { showStartedRun } from "../../../state/navigation";
import { notifyFailure } from "../../../state/notices";

const starting = new Set<SavedCallId>();

export async function startSavedCall(call: SavedCallId) {
  if (starting.has(call)) return;
  starting.add(call);
  try {
    showStartedRun(await execute({ type: "startSavedCall", call, run: crypto.randomUUID() }));
  } catch (thrown) {
    notifyFailure(thrown);
  }
  starting.delete(call);
}
