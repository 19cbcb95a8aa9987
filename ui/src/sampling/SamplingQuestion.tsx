// A request for a model's reply, which the person writes, or has drafted and then reviews.

import { useId, useMemo } from "react";
import type { InputView, Question } from "../backend";
import { rowsFor } from "../components/fields";
import { LongText } from "../components/LongText";
import { Pager } from "../components/Pager";
import { AnswerSheet, type Choice, DECLINE } from "../inputs/AnswerSheet";
import { useDraft } from "../inputs/drafts";
import { Message } from "../inputs/Message";
import { clip } from "../lib/text";
import { DraftBar } from "./DraftBar";
import { useDrafting } from "./drafting";
import { noReplies, shownReply, withDraft, withText } from "./replies";
import { describeWishes } from "./wishes";
import "./sampling.css";

type Props = Extract<Question, { kind: "sampling" }> & { input: InputView };

export function SamplingQuestion({ input, system, turns }: Props) {
  const [replies, setReplies] = useDraft(input.id, noReplies);
  const { text, model, cutShort } = shownReply(replies);
  // While a draft is on its way the reply stands still: no key or click can meet it unread.
  const drafting = useDrafting(input.id);
  const wishes = useMemo(() => describeWishes(input.request), [input.request]);
  const id = useId();
  const conversation = system === null ? turns : [{ role: "system", text: system }, ...turns];
  const send: Choice = {
    label: "Send reply",
    primary: true,
    disabled: text.trim() === "" || drafting.busy,
    answer: () => ({ type: "reply", text, model, cutShort }),
  };

  return (
    <AnswerSheet input={input} choices={[DECLINE, send]}>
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
        {wishes && <p className="hint">It asks for {wishes}.</p>}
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
    </AnswerSheet>
  );
}
