// Leaves the open run once it has been deleted, whether here, elsewhere or by the retention limit.

import { execute, toFailure } from "../backend";
import { useEngine } from "./engine";
import { leaveRun, useNavigation } from "./navigation";
import { acknowledge } from "./notices";

export function followDeletions() {
  useEngine.subscribe((engine, before) => {
    const { run, several } = useNavigation.getState();
    if (
      run === null ||
      several.length > 0 ||
      engine.overview.deletions === before.overview.deletions
    )
      return;
    execute({ type: "getRun", run }).catch((thrown) => {
      if (toFailure(thrown).code !== "not_found" || useNavigation.getState().run !== run) return;
      leaveRun(run);
      acknowledge("The run that was open has been deleted.");
    });
  });
}
