// What is drawn above the panes: dialogs, questions and menus.

import { InputDialog } from "../../features/inputs/InputDialog";
import { LastSteps } from "../../features/runs/detail/LastSteps";
import { Boundary } from "../../shared/components/Boundary";
import { ContextMenu } from "../../shared/components/Menu";
import { closeDialog } from "../../state/navigation";
import { putOff } from "../../state/questions";
import { stopAsking } from "../../state/quit";
import { Dialogs } from "./Dialogs";
import { QuitDialog } from "./QuitDialog";

export function Overlays() {
  return (
    <>
      <Boundary onClose={closeDialog}>
        <Dialogs />
      </Boundary>
      <Boundary onClose={putOff}>
        <InputDialog lastSteps={LastSteps} />
      </Boundary>
      <Boundary onClose={stopAsking}>
        <QuitDialog />
      </Boundary>
      <ContextMenu />
    </>
  );
}
