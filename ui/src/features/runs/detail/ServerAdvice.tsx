// What about its server stands in a run's way: old code, or a protocol that the tool cannot ask in.

import type { RunDetail } from "../../../backend";
import { Callout } from "../../../shared/components/Callout";
import type { Action } from "../../../shared/hooks/useAction";
import { EditedFileNote } from "../../../shared/servers/EditedFileNote";
import { useServer } from "../../../state/engine";
import { editServer } from "../../../state/servers";
import { RunAgainButton } from "./RunAgainButton";

export function ServerAdvice({ detail, action }: { detail: RunDetail; action: Action }) {
  const { summary: run, protocolAdvice } = detail;
  const server = useServer(run.serverId);
  if (!server) return null;
  const isLegacy = server.settings.protocol === "legacy";
  const makeLegacy = () => action.perform(() => editServer(server, { protocol: "legacy" }));
  const offer = isLegacy ? (
    <RunAgainButton run={run} action={action} />
  ) : (
    <button type="button" onClick={makeLegacy}>
      Use the legacy protocol
    </button>
  );
  const isInPresentProcess = (run.outcome?.at ?? Infinity) >= (server.connectedAt ?? Infinity);
  return (
    <>
      {protocolAdvice && (
        <Callout tone="warn" actions={offer}>
          {isLegacy
            ? "The server's Protocol is now Legacy, in which the tool can ask."
            : protocolAdvice}
        </Callout>
      )}
      {!run.origin && isInPresentProcess && <EditedFileNote server={server} />}
    </>
  );
}
