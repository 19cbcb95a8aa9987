// What the lanes' shapes mean, and how long runs waited.

import { formatSpan, SECOND } from "../../../shared/text/time";
import { cross } from "./geometry";

export function Legend({ waited }: { waited: number }) {
  return (
    <div className="row hint lanes-legend">
      <ul className="legend grow">
        <li>
          <span className="key-working" />
          Working
        </li>
        <li>
          <span className="key-waiting" />
          Waiting for you
        </li>
        <li>
          <span className="key-done" />
          Done
        </li>
        <li>
          <svg viewBox="0 0 8 8" aria-hidden>
            <path className="ink-wrong" d={cross(4, 4, 3)} />
          </svg>
          Went wrong
        </li>
      </ul>
      {waited >= SECOND && <span className="figure">Runs waited {formatSpan(waited)} for you</span>}
    </div>
  );
}
