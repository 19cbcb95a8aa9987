// Draws the dialog that the person has opened.

import { AgentChangeDialog } from "../../features/agents/connect/AgentChangeDialog";
import { NewRunDialog } from "../../features/calls/newRun/NewRunDialog";
import { RemoveSavedCallDialog } from "../../features/calls/saved/RemoveSavedCallDialog";
import { SaveRunDialog } from "../../features/calls/saved/SaveCallDialog";
import { PolicyDialog } from "../../features/rules/PolicyDialog";
import { EndRunDialog } from "../../features/runs/detail/EndRunDialog";
import { AttachDialog } from "../../features/runs/follow/AttachDialog";
import { HandedOffDialog } from "../../features/runs/follow/HandedOffDialog";
import { ResumeDialog } from "../../features/runs/follow/ResumeDialog";
import { DeleteRunDialog, DeleteRunsDialog } from "../../features/runs/list/DeleteDialogs";
import { EndRunsDialog } from "../../features/runs/list/EndRunsDialog";
import { BusyServerDialog } from "../../features/servers/BusyServerDialog";
import { ImportDialog } from "../../features/servers/import/ImportDialog";
import { RemoveServerDialog } from "../../features/servers/RemoveServerDialog";
import { ServerDialog } from "../../features/servers/ServerDialog";
import { SettingsDialog } from "../../features/settings/SettingsDialog";
import { useNavigation } from "../../state/navigation";
import { Palette } from "../palette/Palette";
import { ShortcutsDialog } from "../palette/ShortcutsDialog";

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
    case "agentChange":
      return <AgentChangeDialog {...dialog} />;
    case "policy":
      return <PolicyDialog {...dialog} />;
    case "removeServer":
      return <RemoveServerDialog {...dialog} />;
    case "busyServer":
      return <BusyServerDialog {...dialog} />;
    case "attach":
      return <AttachDialog {...dialog} />;
    case "resume":
      return <ResumeDialog />;
    case "settings":
      return <SettingsDialog {...dialog} />;
    case "endRun":
      return <EndRunDialog {...dialog} />;
    case "endRuns":
      return <EndRunsDialog {...dialog} />;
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
