// What a change does to each of an agent's entries, and to each of its files.

import type { AgentPlan, EntryStatus } from "../../../backend";
import { Diff } from "../../../shared/components/Diff";
import type { Tone } from "../../../shared/components/tone";
import { clip } from "../../../shared/text/text";

const STATUSES: Record<EntryStatus, [word: string, tone: Tone]> = {
  routed: ["Goes through Taskwatch", "ok"],
  connected: ["Connected already", "dim"],
  restored: ["Gets its own entry back", "ok"],
  left: ["Left as it is", "ask"],
};

export function PlanView({ plan }: { plan: AgentPlan }) {
  return (
    <>
      <ul className="boxed-list">
        {plan.entries.map(({ name, status, notes }, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: two projects can each have an entry of one name
          <li key={index}>
            <div className="row">
              <strong className="grow">{clip(name, 200)}</strong>
              <span className={`pill ${STATUSES[status][1]}`}>{STATUSES[status][0]}</span>
            </div>
            <p className="hint">{notes.join(" ")}</p>
          </li>
        ))}
      </ul>
      <p role="status">
        {plan.changesAnything ? plan.notes.join(" ") : "There is nothing to change."}
      </p>
      {plan.files.map(({ path, lines, backup }) => (
        <div key={path} className="field">
          <code>{path}</code>
          <Diff lines={lines} />
          {backup && <p className="hint">Its backup, which only you can read, is {backup}</p>}
        </div>
      ))}
    </>
  );
}
