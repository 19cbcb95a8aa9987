// An agent's call, which is held until the person approves it.

import type { InputView, Question } from "../../backend";
import { Facts } from "../../shared/components/Facts";
import { TextField } from "../../shared/components/fields";
import { CallArguments } from "../../shared/json/CallArguments";
import { clip } from "../../shared/text/text";
import { useEngine } from "../../state/engine";
import { findRun } from "../../state/engineState";
import { AnswerLayout, type Choice } from "./answer/AnswerLayout";
import { useDraft } from "./answer/drafts";
import { Message } from "./answer/Message";

type Props = Extract<Question, { kind: "call" }> & { input: InputView };

export function CallQuestion({ input, tool, arguments: json }: Props) {
  const [reason, setReason] = useDraft(input.id, () => "");
  const origin = useEngine((engine) => findRun(engine, input.run)?.origin);
  const choices: Choice[] = [
    {
      label: "Decline",
      answer: () => (reason.trim() ? { type: "refuse", reason } : { type: "decline" }),
    },
    { label: "Approve", primary: true, answer: () => ({ type: "accept", content: null }) },
  ];
  return (
    <AnswerLayout input={input} choices={choices}>
      <Message text={`Call ${tool} on ${input.server}?`} />
      <Facts
        facts={{
          Agent: origin && clip(origin.client, 200),
          Folder: origin && <code>{origin.folder}</code>,
        }}
      />
      <div className="field">
        <p>
          <span className="label">Arguments</span>
          <span className="dim"> exactly as they will be sent</span>
        </p>
        <CallArguments json={json} />
      </div>
      <TextField
        label="Reason, if you decline"
        placeholder="Optional. The agent is told."
        value={reason}
        onChange={setReason}
      />
    </AnswerLayout>
  );
}
