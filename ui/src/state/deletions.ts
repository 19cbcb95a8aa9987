// Leaves the open run once it has been deleted, whether here, elsewhere or by the retention limit.

import { execute } from "../backend";
import { toFailure } from "../lib/failure";
import { useEngine } from "./engine";
import { leaveRun, useNavigation } from "./navigation";
import { acknowledge } from "./notices";

export function followDeletions() {
  useEngine.subscribe((mirror, before) => {
    const { run } = useNavigation.getState();
    if (run === null || mirror.overview.deletions === before.overview.deletions) return;
    execute({ type: "getRun", run }).catch((thrown) => {
      if (toFailure(thrown).code !== "not_found" || useNavigation.getState().run !== run) return;
      leaveRun(run);
      acknowledge("The run that was open has been deleted.");
    });
  });
}
