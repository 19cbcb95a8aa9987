// The body and buttons that every kind of question shares. It is not a form element, so that
// Enter in a field answers nothing.

import { type ReactNode, useEffect, useRef } from "react";
import type { Answer, Conditions, InputView, RuleSpan } from "../../../backend";
import { ErrorNote } from "../../../shared/components/ErrorNote";
import { useAction } from "../../../shared/hooks/useAction";
import { sendAnswer } from "../../../state/questions";
import { useDraft } from "./drafts";
import { Remember } from "./Remember";
import { useArmed } from "./useArmed";

export type Choice = {
  label: string;
  primary?: boolean;
  disabled?: boolean;
  /** The answer never becomes a rule, even if the person has ticked that offer. */
  once?: boolean;
  /** The answer also adds a policy that allows calls under these conditions. */
  allows?: Conditions;
  /** `undefined` sends nothing, and leaves the question open. */
  answer: () => Answer | undefined | Promise<Answer | undefined>;
};

export const DECLINE: Choice = { label: "Decline", answer: () => ({ type: "decline" }) };
const CANCEL: Choice = { label: "Cancel request", once: true, answer: () => ({ type: "cancel" }) };

type Props = {
  input: InputView;
  choices: Choice[];
  /** Stands before the choices, in place of the button that cancels the request. */
  lead?: ReactNode;
  offersRule?: boolean;
  children: ReactNode;
};

export function AnswerLayout({ input, choices, lead, offersRule = true, children }: Props) {
  const armed = useArmed();
  const { busy, error, perform } = useAction();
  const [span, setSpan] = useDraft<RuleSpan | null>(input.id, () => null, "rule");
  const layout = useRef<HTMLDivElement>(null);
  // The focus starts on no control, so that keys already on their way change nothing.
  useEffect(() => layout.current?.focus(), []);

  function button({ label, disabled, once, allows, answer }: Choice, className?: string) {
    const ready = armed && !busy && !disabled;
    async function send() {
      const given = await answer();
      if (given) await sendAnswer(input.id, given, allows ?? (once || !offersRule ? null : span));
    }
    return (
      <button
        key={label}
        type="button"
        className={className}
        aria-disabled={!ready}
        onClick={() => ready && perform(send)}
      >
        {label}
      </button>
    );
  }

  return (
    <div ref={layout} className="dialog-form" tabIndex={-1}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section className="dialog-body" aria-label="The question" tabIndex={0}>
        {children}
      </section>
      <ErrorNote error={error} />
      {offersRule && <Remember input={input} span={span} onChange={setSpan} />}
      <footer>
        {lead ?? (
          <>
            {button(CANCEL, "plain flush")}
            <span className="grow" />
          </>
        )}
        {choices.map((choice) => button(choice, choice.primary ? "primary" : undefined))}
      </footer>
    </div>
  );
}
