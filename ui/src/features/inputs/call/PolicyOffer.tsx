// The offer to allow calls like this one from now on.

import type { PolicyTrial } from "../../../backend";
import { Tick, verbatim } from "../../../shared/components/fields";
import { clip, counted, formatList } from "../../../shared/text/text";
import { escapeUnseen } from "../../../shared/text/unseen";
import type { Offer, PolicyDraft, Row } from "./useOfferedPolicy";

type Props = {
  tool: string;
  offer: Offer;
  draft: PolicyDraft | null;
  onChange: (draft: PolicyDraft | null) => void;
};

export function PolicyOffer({ tool, offer, draft, onChange }: Props) {
  const { rows, unconstrained, trial, error } = offer;
  const scope = !offer.conditions || rows.some((row) => row.isOn) ? "when" : "with any arguments";
  const free = unconstrained.slice(0, 10).map(nameAt);
  if (unconstrained.length > free.length) free.push("more");
  return (
    <div className="policy-offer">
      <Tick
        label={`Allow ${clip(tool, 80)} from now on, ${draft === null ? "for calls like this" : scope}`}
        value={draft !== null}
        onChange={(isTicked) => onChange(isTicked ? {} : null)}
      />
      {draft && (
        <div>
          {rows.map((row) => (
            <Condition
              key={row.pointer}
              row={row}
              onChange={(part) =>
                onChange({
                  ...draft,
                  [row.pointer]: { ...draft[row.pointer], isOn: true, ...part },
                })
              }
            />
          ))}
          {free.length > 0 && <p className="ask">It allows any value of {formatList(free)}.</p>}
          <p className={error ? "bad" : "dim"} role="status">
            {error?.message ?? (trial ? describeTrial(trial) : "…")}
          </p>
        </div>
      )}
    </div>
  );
}

type ConditionProps = { row: Row; onChange: (part: { isOn?: boolean; value?: string }) => void };

function Condition({ row: { pointer, test, value, isOn }, onChange }: ConditionProps) {
  const [name, verb] = [nameAt(pointer), test === "under" ? "is under" : "is"];
  return (
    <div className={isOn ? "row" : "row dim"}>
      <Tick
        label={
          <>
            <code>{name}</code> {verb}
          </>
        }
        value={isOn}
        onChange={(isOn) => onChange({ isOn })}
      />
      <input
        {...verbatim}
        className="grow mono"
        aria-label={`${test === "under" ? "The folder" : "The glob"} for ${name}`}
        value={value}
        onChange={(event) => onChange({ value: event.target.value })}
      />
    </div>
  );
}

function nameAt(pointer: string): string {
  return escapeUnseen(clip(pointer.slice(1), 40));
}

function describeTrial({ calls, allowed }: PolicyTrial): string {
  if (calls > 1) return `This would have allowed ${allowed} of its last ${counted(calls, "call")}.`;
  return `This would ${allowed > 0 ? "" : "not "}have allowed its one call so far.`;
}
