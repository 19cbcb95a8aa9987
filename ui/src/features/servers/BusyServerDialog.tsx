// Asks what becomes of a server's live runs when it is restarted or stopped.

import { FormDialog } from "../../shared/components/FormDialog";
import { restartOrStop } from "../../shared/servers/restart";
import { closeDialog, type OpenDialog } from "../../state/navigation";

export function BusyServerDialog({
  server,
  how,
  why,
}: Extract<OpenDialog, { type: "busyServer" }>) {
  const go = (liveRuns: "finish" | "interrupt") =>
    restartOrStop(server, how, liveRuns).then(closeDialog);
  return (
    <FormDialog
      title={`${how === "restartServer" ? "Restart" : "Stop"} ${server.settings.name}?`}
      submit="Let them finish"
      aside={{ label: "Interrupt them", perform: () => go("interrupt") }}
      onSubmit={() => go("finish")}
    >
      <p>{why}</p>
      <p className="dim">
        They can finish on the old process, which ends after the last. New calls get a new one.
      </p>
    </FormDialog>
  );
}
