// Shows what a click on a notification or in the tray asked for, and no other question.

import { listenForPageRequests, type PageRequest } from "../backend";
import { useEngine } from "../state/engine";
import { closeDialog, openDialog, selectRun, showView, useNavigation } from "../state/navigation";
import { notify, notifyFailure } from "../state/notices";
import { putOff, showInput } from "../state/questions";
import { askToQuit, stopAsking } from "../state/quit";

export function followPageRequests(): Promise<void> {
  return listenForPageRequests(takePageRequest).catch(notifyFailure);
}

/** The click may have opened the window, whose page does not yet know what is waiting. */
export function takePageRequest(request: PageRequest) {
  if (useEngine.getState().snapshots > 0) return show(request);
  const stopWaiting = useEngine.subscribe(({ snapshots }) => {
    if (snapshots === 0) return;
    stopWaiting();
    show(request);
  });
}

function show(request: PageRequest) {
  if (request.type === "confirmQuit") return askToQuit();
  stopAsking();
  putOff();
  if (request.type === "showNotificationSettings") {
    // Another dialog may hold what was typed into it.
    return useNavigation.getState().dialog
      ? undefined
      : openDialog({ type: "settings", tab: "Notifications" });
  }
  const run = "run" in request ? request.run : null;
  const list = request.type === "showWentWrong" ? "wrong" : "needsYou";
  showView({ type: run === null ? list : "all" });
  if (run !== null) selectRun(run);

  if (request.type === "showQuestion") {
    // It opens above any other dialog, which keeps what was typed into it.
    if (useEngine.getState().inputs.some(({ id }) => id === request.input))
      return showInput(request.input);
    notify("That question has already been answered or withdrawn.");
  }
  closeDialog();
}
