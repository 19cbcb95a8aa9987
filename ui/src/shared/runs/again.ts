// Making a run's call again: at once, or through New run where that needs a look.

import { execute, type RunSummary } from "../../backend";
import { openDialog, showStartedRun } from "../../state/navigation";
import { askForTab, useRunTab } from "../../state/runTab";

let isStarting = false;

export async function runAgain(run: RunSummary) {
  if (isStarting) return;
  isStarting = true;
  try {
    if (await execute({ type: "findRiskOfRepeating", run: run.id })) return await editAndRun(run);
    const started = await execute({ type: "runAgain", run: run.id, id: crypto.randomUUID() });
    const { asked } = useRunTab.getState();
    if (asked?.run === run.id) askForTab({ ...asked, run: started.id });
    showStartedRun(started);
  } finally {
    isStarting = false;
  }
}

export async function editAndRun({ id: run }: RunSummary) {
  const [detail, risk] = await Promise.all([
    execute({ type: "getRun", run }),
    execute({ type: "findRiskOfRepeating", run }),
  ]);
  openDialog({ type: "newRun", again: { ...detail, risk } });
}
