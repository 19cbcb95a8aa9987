// Shows what a click on a notification or in the tray asked for, and no other question.

import { type Cue, listenForCues } from "../backend";
import { useEngine } from "../state/engine";
import { closeDialog, selectRun, showView } from "../state/navigation";
import { notify, notifyFailure } from "../state/notices";
import { putOff, showInput } from "../state/questions";
import { askToQuit, stopAsking } from "../state/quit";

export function followCues(): Promise<void> {
  return listenForCues(takeCue).catch(notifyFailure);
}

/** The click may have opened the window, whose page does not yet know what is waiting. */
export function takeCue(cue: Cue) {
  if (useEngine.getState().snapshots > 0) return show(cue);
  const stopWaiting = useEngine.subscribe(({ snapshots }) => {
    if (snapshots === 0) return;
    stopWaiting();
    show(cue);
  });
}

function show(cue: Cue) {
  if (cue.type === "confirmQuit") return askToQuit();
  stopAsking();
  putOff();
  const run = "run" in cue ? cue.run : null;
  showView({ type: run === null ? "needsYou" : "all" });
  if (run !== null) selectRun(run);

  if (cue.type === "showQuestion") {
    // It opens above any other dialog, which keeps what was typed into it.
    if (useEngine.getState().inputs.some(({ id }) => id === cue.input)) return showInput(cue.input);
    notify("That question has already been answered or withdrawn.");
  }
  closeDialog();
}
