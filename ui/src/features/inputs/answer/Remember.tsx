// The approval dialog's offer to make a rule of the answer.

import type { InputView, RuleSpan } from "../../../backend";
import { Tick } from "../../../shared/components/fields";
import { Select } from "../../../shared/components/Select";
import "./remember.css";

const SPANS = [
  ["fifteen_minutes", "for 15 minutes"],
  ["until_removed", "until removed"],
] as const;

type Props = { input: InputView; span: RuleSpan | null; onChange: (span: RuleSpan | null) => void };

/** Shows nothing for a question that no rule may answer. */
export function Remember({ input, span, onChange }: Props) {
  const { kind } = input.question;
  if (!input.canBeRemembered) return null;
  return (
    <div className="row remember">
      <Tick
        label={`Answer this way again when ${
          kind === "call" ? "an agent makes this same call" : "this tool asks the same question"
        }`}
        value={span !== null}
        onChange={(ticked) => onChange(ticked ? "fifteen_minutes" : null)}
      />
      {span !== null && (
        <Select aria-label="For how long" options={SPANS} value={span} onChange={onChange} />
      )}
    </div>
  );
}
