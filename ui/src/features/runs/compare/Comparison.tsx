// How two runs differ in their time, arguments and result.

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import {
  type ComparedRun,
  type Differences,
  execute,
  type RunId,
  type RunSummary,
} from "../../../backend";
import { Callout } from "../../../shared/components/Callout";
import { Diff } from "../../../shared/components/Diff";
import { Empty } from "../../../shared/components/Empty";
import { ErrorNote } from "../../../shared/components/ErrorNote";
import { ShowMore } from "../../../shared/components/ShowMore";
import { describeState } from "../../../shared/runs/words";
import { clip } from "../../../shared/text/text";
import { formatMeasure, formatMoment } from "../../../shared/text/time";
import { findRun } from "../../../state/engineState";
import "./compare.css";

const PLACES_AT_ONCE = 30;

/** With no `other`, it is the previous run of the same tool. */
export function Comparison({ run, other }: { run: RunSummary; other: RunId | null }) {
  const { data, error } = useQuery({
    queryKey: ["comparison", run.id, other],
    queryFn: () => execute({ type: "compareRuns", run: run.id, other }),
    meta: { revision: (engine) => [run.id, other].map((id) => findRun(engine, id)?.state).join() },
  });
  if (error) return <ErrorNote error={error} />;
  if (data === undefined) return <p className="dim">Comparing…</p>;
  if (data === null) {
    return (
      <Empty title="No earlier run of this tool">
        Run it again, or select any two runs in the list to compare them.
      </Empty>
    );
  }
  return (
    <div className="stack comparison">
      <ul className="diff compared">
        <Side sign="-" kind="removed" side={data.before} />
        <Side sign="+" kind="added" side={data.after} against={data.before.worked} />
      </ul>
      <Part title="Arguments" differences={data.arguments} />
      <Part title="Result" differences={data.result} />
    </div>
  );
}

type SideProps = { sign: string; kind: string; side: ComparedRun; against?: number | null };

function Side({ sign, kind, side: { run, worked }, against = null }: SideProps) {
  const change = worked === null || against === null ? 0 : worked - against;
  return (
    <li className={`row diff-${kind}`}>
      <code>{sign}</code>
      <span className="grow">
        {formatMoment(run.createdAt)} · {describeState(run).word}
      </span>
      {worked !== null && (
        <span className="figure">
          {change !== 0 && `(${change > 0 ? "+" : "−"}${formatMeasure(Math.abs(change))}) `}
          {formatMeasure(worked)}
        </span>
      )}
    </li>
  );
}

function Part({ title, differences }: { title: string; differences: Differences }) {
  const { places, shortfall } = differences;
  const [shown, setShown] = useState(PLACES_AT_ONCE);
  return (
    <section className="field" aria-label={`Differences in the ${title.toLowerCase()}`}>
      <p>
        <strong>{title}</strong>
        {places.length === 0 && !shortfall && <span className="dim"> · no difference</span>}
      </p>
      {places.slice(0, shown).map(({ place, lines }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a place can come twice, for an item that moved
        <div key={index} className="difference">
          <code className="dim">{clip(place, 300)}</code>
          <Diff lines={lines} />
        </div>
      ))}
      <ShowMore
        hidden={places.length - shown}
        onClick={() => setShown(shown + 3 * PLACES_AT_ONCE)}
      />
      {shortfall && <Callout tone="info">{shortfall}</Callout>}
    </section>
  );
}
