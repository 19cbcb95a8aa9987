// An agent's call, which is held until the person approves it.

import type { Answer, InputView, Question } from "../../../backend";
import { JsonArea, verbatim } from "../../../shared/components/fields";
import { useArgumentsCheck } from "../../../shared/forms/useCheck";
import { CallArguments } from "../../../shared/json/CallArguments";
import { exactJson } from "../../../shared/json/exactJson";
import { AnswerLayout, type Choice } from "../answer/AnswerLayout";
import { useDraft } from "../answer/drafts";
import { PolicyOffer } from "./PolicyOffer";
import { ToolChanges, ToolSummary } from "./ToolSummary";
import { type PolicyDraft, useOfferedPolicy } from "./useOfferedPolicy";
import "./call.css";

type Props = Extract<Question, { kind: "call" }> & { input: InputView };
type Draft = { reason: string; edited: string | null; policy: PolicyDraft | null };

export function CallQuestion({ input, tool, arguments: asked }: Props) {
  const [draft, setDraft] = useDraft<Draft>(input.id, () => ({
    reason: "",
    edited: null,
    policy: null,
  }));
  const change = (part: Partial<Draft>) => setDraft({ ...draft, ...part });
  const { reason, edited, policy } = draft;
  const offer = useOfferedPolicy(input.id, edited ?? asked, policy);

  const approval: Answer =
    edited === null ? { type: "accept", content: null } : { type: "edit", arguments: edited };
  const choices: Choice[] = [
    {
      label: "Decline",
      answer: () => (reason.trim() ? { type: "refuse", reason } : { type: "decline" }),
    },
    {
      label: "Approve",
      primary: true,
      disabled: policy !== null && !offer.isCurrent,
      allows: offer.conditions,
      answer: () => approval,
    },
  ];
  const reasonField = (
    <input
      {...verbatim}
      className="grow"
      aria-label="Reason, if you decline"
      placeholder="Reason, if you decline"
      value={reason}
      onChange={(event) => change({ reason: event.target.value })}
    />
  );

  return (
    <AnswerLayout
      input={input}
      choices={choices}
      lead={reasonField}
      offersRule={edited === null && policy === null}
    >
      {input.heldCall && <ToolChanges lines={input.heldCall.toolChanges} />}
      <div className="row tool-summary">
        <ToolSummary tool={input.heldCall?.tool} />
        <button
          type="button"
          onClick={() => change({ edited: edited === null ? exactJson(asked) : null })}
        >
          {edited === null ? "Edit" : "Undo edit"}
        </button>
      </div>
      {edited === null ? (
        <CallArguments json={asked} />
      ) : (
        <ArgumentsField
          schema={input.heldCall?.tool?.inputSchema ?? "{}"}
          text={edited}
          onChange={(edited) => change({ edited })}
        />
      )}
      {input.heldCall?.reason && input.heldCall.toolChanges.length === 0 && (
        <p className="hint clamp">{input.heldCall.reason}</p>
      )}
      <PolicyOffer
        tool={tool}
        offer={offer}
        draft={policy}
        onChange={(policy) => change({ policy })}
      />
    </AnswerLayout>
  );
}

type FieldProps = { schema: string; text: string; onChange: (text: string) => void };

function ArgumentsField({ schema, text, onChange }: FieldProps) {
  const { problems } = useArgumentsCheck(schema, text);
  const said = problems.map(({ pointer, message }) =>
    pointer ? `${pointer.slice(1)}: ${message}` : message,
  );
  return (
    <div className="field">
      <JsonArea
        name="Arguments"
        leastRows={3}
        isInvalid={said.length > 0}
        value={text}
        onChange={onChange}
      />
      <p className={said.length > 0 ? "hint clamp bad" : "hint"} role="status">
        {said.join(" ") || "The agent is told what you changed, and the run keeps both versions."}
      </p>
    </div>
  );
}
