// The right pane while several runs are selected. Two are compared.

import type { RunSummary } from "../../../backend";
import { StateIcon } from "../../../shared/runs/StateIcon";
import { runName } from "../../../shared/runs/words";
import { clip, counted, formatCount } from "../../../shared/text/text";
import { useEngine } from "../../../state/engine";
import { findRun } from "../../../state/engineState";
import { Comparison } from "../compare/Comparison";
import { actionsFor } from "./several";

const MOST_NAMED = 12;

export function SeveralPane({ runs }: { runs: readonly RunSummary[] }) {
  // A run that ends changes what can be done.
  useEngine((engine) => engine.listings);
  const named = runs
    .slice(0, MOST_NAMED)
    .map((run) => findRun(useEngine.getState(), run.id) ?? run);
  const [first, second] = named;
  return (
    <>
      <header>
        <h1>{counted(runs.length, "run")} selected</h1>
        <div className="row">
          {actionsFor(runs).map(({ how, title, act }) => (
            <button key={how} type="button" className="bad" onClick={act}>
              {title}
            </button>
          ))}
        </div>
      </header>
      <ul className="several-runs">
        {named.map((run) => (
          <li key={run.id} className="row">
            <StateIcon run={run} />
            <span className="cut">
              <strong>{clip(runName(run), 200)}</strong>{" "}
              <span className="dim">{run.argumentsPreview}</span>
            </span>
          </li>
        ))}
        {runs.length > MOST_NAMED && (
          <li className="dim">and {formatCount(runs.length - MOST_NAMED)} more</li>
        )}
      </ul>
      {first && second && runs.length === 2 && <Comparison run={first} other={second.id} />}
    </>
  );
}
