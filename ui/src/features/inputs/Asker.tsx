// The approval dialog's heading: who asks, on behalf of which run, and since when.

import { useShallow } from "zustand/shallow";
import type { InputView, RunSummary } from "../../backend";
import { useNow } from "../../shared/hooks/useNow";
import { runName } from "../../shared/runs/words";
import { ToolHints } from "../../shared/servers/ToolHints";
import { clip } from "../../shared/text/text";
import { formatSpan } from "../../shared/text/time";
import { useEngine } from "../../state/engine";
import { findRun } from "../../state/engineState";
import { Caller } from "./call/Caller";

/** A held call is the agent's request. Its server has heard nothing of it. */
export function describeAsking(input: InputView) {
  return input.question.kind === "call"
    ? { who: clip(input.origin?.client || "An agent", 60), wants: "needs your approval" }
    : { who: input.server, wants: "needs your answer" };
}

export function Asker({ input }: { input: InputView }) {
  const { question, origin } = input;
  return question.kind === "call" && origin ? (
    <Caller input={input} origin={origin} tool={question.tool} />
  ) : (
    <Server input={input} />
  );
}

function Server({ input }: { input: InputView }) {
  const now = useNow();
  const { who, wants } = describeAsking(input);
  const ids = input.run ? [input.run] : input.candidates;
  const runs = useEngine(useShallow((engine) => ids.flatMap((id) => findRun(engine, id) ?? [])));
  const lines = runs.map((run) => (
    <p key={run.id} className="hint clamp">
      {describe(run)}
    </p>
  ));
  return (
    <div className="grow asker">
      <h2>
        <strong>{who}</strong> {wants}
        <span className="hint figure"> · {formatSpan(now - input.askedAt)}</span>
      </h2>
      {input.run === null ? (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <section className="candidates" aria-label="Who may be asking" tabIndex={0}>
          <p className="hint ask">
            {input.reading
              ? `It asks because you are reading ${clip(input.reading, 200)}.`
              : runs.length > 0
                ? "It did not say which of these runs is asking:"
                : "No run of yours is known to be asking."}
          </p>
          {lines}
        </section>
      ) : (
        <div className="row">
          {lines}
          <ToolHints tool={input.toolHints} />
        </div>
      )}
    </div>
  );
}

function describe(run: RunSummary): string {
  const agent = run.origin && `via ${clip(run.origin.client, 60)}`;
  return [clip(runName(run), 100), run.argumentsPreview, agent].filter(Boolean).join(" · ");
}
