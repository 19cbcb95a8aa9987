// What can be done to several runs at once.

import { Ban, Trash2 } from "lucide-react";
import { execute, type RunId, type RunSummary, toFailure } from "../../../backend";
import type { MenuItem } from "../../../shared/components/contextMenu";
import { counted } from "../../../shared/text/text";
import { useEngine } from "../../../state/engine";
import { findRun } from "../../../state/engineState";
import { openDialog } from "../../../state/navigation";

const CANCELLED_AT_ONCE = 50;
const ACTIONS = [
  { how: "cancel", verb: "Cancel", icon: Ban },
  { how: "delete", verb: "Delete", icon: Trash2 },
] as const;

/** Each applies to those of the runs that allow it now. */
export function actionsFor(selected: readonly RunSummary[]): (MenuItem & { how: string })[] {
  const engine = useEngine.getState();
  const latest = selected.map((run) => findRun(engine, run.id) ?? run);
  return ACTIONS.flatMap(({ how, verb, icon }) => {
    const runs = latest.filter((run) => run.actions.includes(how)).map((run) => run.id);
    const act = () => openDialog({ type: "endRuns", how, runs });
    return runs.length > 0
      ? { how, icon, title: `${verb} ${counted(runs.length, "run")}…`, act }
      : [];
  });
}

/** Says how many were still live. It tries them all before it throws the first failure. */
export async function cancelAll(runs: RunId[]): Promise<number> {
  const failures = [];
  for (let done = 0; done < runs.length; done += CANCELLED_AT_ONCE) {
    const batch = runs.slice(done, done + CANCELLED_AT_ONCE);
    const outcomes = await Promise.allSettled(
      batch.map((run) => execute({ type: "cancelRun", run })),
    );
    failures.push(
      ...outcomes.flatMap((it) => (it.status === "rejected" ? toFailure(it.reason) : [])),
    );
  }
  const unexpected = failures.find(({ code }) => code !== "conflict" && code !== "not_found");
  if (unexpected) throw unexpected;
  return runs.length - failures.length;
}
