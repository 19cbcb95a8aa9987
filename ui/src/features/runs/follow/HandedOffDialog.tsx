// Says where a task's reference went, and what could keep another client from using it.

import type { HandedOff } from "../../../backend";
import { Callout } from "../../../shared/components/Callout";
import { Dialog } from "../../../shared/components/Dialog";
import { closeDialog } from "../../../state/navigation";

export function HandedOffDialog({ file, handedOff }: { file: string; handedOff: HandedOff }) {
  return (
    <Dialog label="Handed off" size="small" onClose={closeDialog}>
      <header>
        <h2>Handed off</h2>
      </header>
      <div className="dialog-body">
        <p>The task goes on, and Taskwatch no longer follows it. Its reference is in:</p>
        <p className="block mono">{file}</p>
        {handedOff.warning && <Callout tone="warn">{handedOff.warning}</Callout>}
      </div>
      <footer>
        <span className="grow" />
        <button type="button" className="primary" data-autofocus onClick={closeDialog}>
          Done
        </button>
      </footer>
    </Dialog>
  );
}
