// Draws the dialog that the person has opened.

import { AttachDialog } from "./follow/AttachDialog";
import { HandedOffDialog } from "./follow/HandedOffDialog";
import { ResumeDialog } from "./follow/ResumeDialog";
import { ImportDialog } from "./import/ImportDialog";
import { NewRunDialog } from "./newRun/NewRunDialog";
import { Palette } from "./palette/Palette";
import { ShortcutsDialog } from "./palette/ShortcutsDialog";
import { EndRunDialog } from "./run/EndRunDialog";
import { DeleteRunDialog, DeleteRunsDialog } from "./runs/DeleteDialogs";
import { RemoveSavedCallDialog } from "./saved/RemoveSavedCallDialog";
import { SaveRunDialog } from "./saved/SaveCallDialog";
import { RemoveServerDialog } from "./servers/RemoveServerDialog";
import { ServerDialog } from "./servers/ServerDialog";
import { SettingsDialog } from "./settings/SettingsDialog";
import { useNavigation } from "./state/navigation";

export function Dialogs() {
  const dialog = useNavigation((state) => state.dialog);
  switch (dialog?.type) {
    case undefined:
      return null;
    case "newRun":
      return <NewRunDialog {...dialog} />;
    case "server":
      return <ServerDialog {...dialog} />;
    case "import":
      return <ImportDialog />;
    case "removeServer":
      return <RemoveServerDialog {...dialog} />;
    case "attach":
      return <AttachDialog {...dialog} />;
    case "resume":
      return <ResumeDialog />;
    case "settings":
      return <SettingsDialog />;
    case "endRun":
      return <EndRunDialog {...dialog} />;
    case "palette":
      return <Palette />;
    case "shortcuts":
      return <ShortcutsDialog />;
    case "saveCall":
      return <SaveRunDialog {...dialog} />;
    case "removeSavedCall":
      return <RemoveSavedCallDialog {...dialog} />;
    case "deleteRun":
      return <DeleteRunDialog {...dialog} />;
    case "deleteRuns":
      return <DeleteRunsDialog {...dialog} />;
    case "handedOff":
      return <HandedOffDialog {...dialog} />;
  }
}
