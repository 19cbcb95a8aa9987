// What can be done with a run in the state that it is in.

import {
  execute,
  pickReferenceDestination,
  type RunAction,
  type RunDetail,
} from "../../../backend";
import { MenuButton } from "../../../shared/components/Menu";
import type { Action } from "../../../shared/hooks/useAction";
import { offers } from "../../../shared/runs/actions";
import { moreRunActions } from "../../../shared/runs/menu";
import { useServer } from "../../../state/engine";
import { openDialog } from "../../../state/navigation";
import { RunAgainButton } from "./RunAgainButton";

export function RunActions({ detail, action }: { detail: RunDetail; action: Action }) {
  const run = detail.summary;
  const server = useServer(run.serverId);

  async function handOff() {
    const file = await pickReferenceDestination();
    if (file === null) return;
    const handedOff = await execute({ type: "handOff", run: run.id, file });
    openDialog({ type: "handedOff", file, handedOff });
  }

  const can = (it: RunAction) => offers(run, it, server);
  return (
    <div className="row run-actions">
      {can("handOff") && (
        <button type="button" onClick={() => action.perform(handOff)}>
          Hand off
        </button>
      )}
      {can("cancel") && (
        <button
          type="button"
          className="bad"
          onClick={() => openDialog({ type: "endRun", how: "cancelRun", run })}
        >
          Cancel run
        </button>
      )}
      {can("followAgain") && (
        <button
          type="button"
          onClick={() => action.perform(() => execute({ type: "followAgain", run: run.id }))}
        >
          Follow again
        </button>
      )}
      {can("runAgain") && <RunAgainButton run={run} action={action} />}
      <MenuButton label="More actions" items={moreRunActions(run)} />
    </div>
  );
}
