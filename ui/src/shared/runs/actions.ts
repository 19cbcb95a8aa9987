// What can be done to a run. The engine decides, and says so in the run's summary.

import type { RunAction, RunSummary, ServerView } from "../../backend";

/** These go to the run's server, whose removal is no change to the run. */
const NEED_THE_SERVER: RunAction[] = ["followAgain", "runAgain", "saveCall"];

export function offers(
  run: RunSummary,
  action: RunAction,
  server: ServerView | undefined,
): boolean {
  return (
    run.actions.includes(action) && (server !== undefined || !NEED_THE_SERVER.includes(action))
  );
}
