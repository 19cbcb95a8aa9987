// A request for a model's reply, which the person writes, or has drafted and then reviews.

import { useId, useMemo } from "react";
import type { InputView, Question } from "../../../backend";
import { rowsFor } from "../../../shared/components/fields";
import { LongText } from "../../../shared/components/LongText";
import { Pager } from "../../../shared/components/Pager";
import { clip } from "../../../shared/text/text";
import { AnswerLayout, type Choice, DECLINE } from "../answer/AnswerLayout";
import { useDraft } from "../answer/drafts";
import { Message } from "../answer/Message";
import { DraftBar } from "./DraftBar";
import { useDrafting } from "./drafting";
import { describePreferences } from "./preferences";
import { noReplies, shownReply, withDraft, withText } from "./replies";
import "./sampling.css";

type Props = Extract<Question, { kind: "sampling" }> & { input: InputView };

export function SamplingQuestion({ input, system, turns }: Props) {
  const [replies, setReplies] = useDraft(input.id, noReplies);
  const { text, model, cutShort } = shownReply(replies);
  // While a draft is on its way the reply stands still: no key or click can meet it unread.
  const drafting = useDrafting(input.id);
  const preferences = useMemo(() => describePreferences(input.request), [input.request]);
  const id = useId();
  const conversation = system === null ? turns : [{ role: "system", text: system }, ...turns];
  const send: Choice = {
    label: "Send reply",
    primary: true,
    disabled: text.trim() === "" || drafting.busy,
    answer: () => ({ type: "reply", text, model, cutShort }),
  };

  return (
    <AnswerLayout input={input} choices={[DECLINE, send]}>
      <Message text="Reply in place of a model" />
      <div className="field">
        <ol className="block stack">
          {conversation.map((turn, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a request never changes
            <li key={index}>
              <div className="caption">{clip(turn.role, 100)}</div>
              <LongText text={turn.text} />
            </li>
          ))}
        </ol>
        {preferences && <p className="hint">It asks for {preferences}.</p>}
      </div>
      <div className="field">
        <div className="row reply-head">
          <label htmlFor={id} className="label grow">
            Your reply
          </label>
          {replies.all.length > 1 && <span className="hint">Your earlier text is kept</span>}
          <Pager
            noun="version"
            index={replies.shown}
            count={replies.all.length}
            onTurn={(shown) => setReplies({ ...replies, shown })}
          />
        </div>
        <textarea
          id={id}
          rows={rowsFor(text, 3)}
          readOnly={drafting.busy}
          aria-describedby={`${id}origin`}
          value={text}
          onChange={(event) => setReplies(withText(replies, event.target.value))}
        />
        <p id={`${id}origin`} className="hint" role="status">
          {model !== null && `Drafted by ${clip(model, 100)}. Read it before you send it.`}
          {cutShort && <span className="ask"> It was cut short at the token limit.</span>}
        </p>
      </div>
      <DraftBar drafting={drafting} onDraft={(draft) => setReplies(withDraft(replies, draft))} />
    </AnswerLayout>
  );
}
