// Shows what a click on a notification or in the tray asked for.

import { listenForCues } from "../backend";
import { selectRun, showView } from "../state/navigation";
import { notifyFailure } from "../state/notices";
import { askToQuit } from "./quit";

export function followCues() {
  listenForCues((cue) => {
    if (cue.type === "confirmQuit") return askToQuit();
    showView({ type: "all" });
    selectRun(cue.run);
  }).catch(notifyFailure);
}
