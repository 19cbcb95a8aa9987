// Says that a question was refused without the person, and offers to have the next one shown.

import type { RunDetail, ServerView } from "../../../backend";
import { Callout } from "../../../shared/components/Callout";
import { LongText } from "../../../shared/components/LongText";
import type { Action } from "../../../shared/hooks/useAction";
import { useServer } from "../../../state/engine";
import { editServer } from "../../../state/servers";
import { RunAgainButton } from "./RunAgainButton";

export function RefusedQuestionNote({ detail, action }: { detail: RunDetail; action: Action }) {
  const { serverId, refusedQuestion, actions } = detail.summary;
  const server = useServer(serverId);
  if (!refusedQuestion) return null;
  const isMendable = server !== undefined && refusedQuestion.ambiguous;
  const willAsk = isMendable && server.settings.onAmbiguous === "ask";

  const offer = willAsk
    ? actions.includes("runAgain") && <RunAgainButton run={detail.summary} action={action} />
    : isMendable && (
        <button type="button" onClick={() => action.perform(() => askFromNowOn(server))}>
          Ask me next time
        </button>
      );
  return (
    <Callout tone="warn" actions={offer}>
      <strong>A question was refused</strong>
      {willAsk ? (
        <p>You are now asked when it is not clear which run on this server is asking.</p>
      ) : (
        <LongText text={refusedQuestion.message} />
      )}
    </Callout>
  );
}

function askFromNowOn(server: ServerView) {
  return editServer(server, { onAmbiguous: "ask" });
}
