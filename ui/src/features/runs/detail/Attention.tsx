// What a run is waiting for or what went wrong with it, each with the next step.

import {
  type EngineEvent,
  execute,
  type Hold,
  type InputView,
  type RunDetail,
  type RunSummary,
} from "../../../backend";
import { Callout } from "../../../shared/components/Callout";
import { ErrorNote } from "../../../shared/components/ErrorNote";
import { LongText } from "../../../shared/components/LongText";
import type { Action } from "../../../shared/hooks/useAction";
import { useNow } from "../../../shared/hooks/useNow";
import { HOLDS } from "../../../shared/runs/words";
import { EditServerButton } from "../../../shared/servers/EditServerButton";
import { SignInOffer } from "../../../shared/servers/SignIn";
import { formatSpan } from "../../../shared/text/time";
import { useEngine } from "../../../state/engine";
import { openDialog } from "../../../state/navigation";
import { showInput } from "../../../state/questions";
import { LiveStatus } from "./LiveStatus";
import { RefusedQuestionNote } from "./RefusedQuestionNote";
import { ServerAdvice } from "./ServerAdvice";

const FIXED_IN_SETTINGS = ["unreachable", "unauthorized", "missing_value", "keyring"];

type Props = { detail: RunDetail; events: EngineEvent[]; action: Action };

export function Attention({ detail, events, action }: Props) {
  const run = detail.summary;
  const inputs = useEngine((engine) => engine.inputs);
  const error = run.outcome?.error;
  const isAbandoned = run.origin?.waiter === null && run.actions.includes("cancel");
  return (
    <>
      {detail.unsaved && (
        <Callout tone="bad">
          <LongText text={detail.unsaved} />
        </Callout>
      )}
      {!run.outcome && <LiveStatus detail={detail} events={events} />}
      {isAbandoned && <Abandoned run={run} action={action} />}
      {inputs
        .filter((input) => input.run === run.id || input.candidates.includes(run.id))
        .map((input) => (
          <OpenInput key={input.id} input={input} />
        ))}
      {(run.hold?.reason === "sign_in_needed" || error?.code === "unauthorized") && (
        <SignInOffer id={run.serverId} />
      )}
      {run.hold && <Held run={run} hold={run.hold} action={action} />}
      {run.cancelRequested && !run.outcome && (
        <Callout tone="info" actions={<StopWaiting run={run} />}>
          <strong>Cancel requested</strong>
          <p className="dim">The server decides, and the task may still complete.</p>
        </Callout>
      )}
      <RefusedQuestionNote detail={detail} action={action} />
      <ErrorNote
        error={error}
        actions={
          FIXED_IN_SETTINGS.includes(error?.code ?? "") && <EditServerButton id={run.serverId} />
        }
      />
      <ServerAdvice detail={detail} action={action} />
      {[...new Set(detail.warnings)].map((warning) => (
        <Callout key={warning} tone="warn">
          <LongText text={warning} />
        </Callout>
      ))}
    </>
  );
}

function Abandoned({ run, action }: { run: RunSummary; action: Action }) {
  const cancel = () => action.perform(() => execute({ type: "cancelRun", run: run.id }));
  const offer = (
    <button type="button" onClick={cancel}>
      Cancel it
    </button>
  );
  return (
    <Callout tone="warn" actions={offer}>
      <strong>The agent stopped waiting</strong>
      <p className="dim">The run goes on, and its result will be kept here.</p>
    </Callout>
  );
}

function OpenInput({ input }: { input: InputView }) {
  const now = useNow();
  const review = (
    <button type="button" className="primary" onClick={() => showInput(input.id)}>
      Review
    </button>
  );
  return (
    <Callout tone="ask" actions={review}>
      <strong className="clamp">{input.headline}</strong>
      <p className="dim">
        Waiting for {formatSpan(now - input.askedAt)}
        {input.run === null && ". It may belong to another run."}
      </p>
    </Callout>
  );
}

function Held({ run, hold, action }: { run: RunSummary; hold: Hold; action: Action }) {
  const now = useNow();
  const accept = () => action.perform(() => execute({ type: "acceptNewAddress", run: run.id }));
  const actions = (
    <>
      {!run.cancelRequested && <StopWaiting run={run} />}
      {hold.reason !== "server_error" && <EditServerButton id={run.serverId} />}
      {run.actions.includes("acceptNewAddress") && (
        <button type="button" onClick={accept}>
          Use the new address
        </button>
      )}
    </>
  );
  return (
    <Callout tone="warn" actions={actions}>
      <strong>{HOLDS[hold.reason]}</strong>
      <span className="dim"> · {formatSpan(now - hold.since)}</span>
      <LongText text={hold.message} />
    </Callout>
  );
}

function StopWaiting({ run }: { run: RunSummary }) {
  if (!run.actions.includes("stopWaiting")) return null;
  return (
    <button type="button" onClick={() => openDialog({ type: "endRun", how: "stopWaiting", run })}>
      Stop waiting
    </button>
  );
}
