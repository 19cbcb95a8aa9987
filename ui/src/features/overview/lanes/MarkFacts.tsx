// What a mark stands for, in words.

import { useQuery } from "@tanstack/react-query";
import type { Lane, Mark } from "../../../backend";
import { describeActivity, runName } from "../../../shared/runs/words";
import { clip, counted, formatCount } from "../../../shared/text/text";
import { formatFinalSpan, formatMoment, formatPeriod } from "../../../shared/text/time";
import { describeCaller, markedRunQuery } from "./targets";

type Props = { lane: Lane; mark: Mark; now: number };

export function MarkFacts({ lane, mark, now }: Props) {
  return (
    <>
      {mark.runs > 1 ? <SeveralRuns mark={mark} now={now} /> : <OneRun mark={mark} />}
      <p className="dim cut">
        {lane.server} · {describeCaller(lane.caller)}
      </p>
    </>
  );
}

function SeveralRuns({ mark, now }: Omit<Props, "lane">) {
  return (
    <>
      <p>
        <strong>{counted(mark.runs, "run")}</strong>
        {mark.problems > 0 && (
          <span className="bad">, {formatCount(mark.problems)} went wrong</span>
        )}
        {mark.waitingSince !== null && <span className="ask">, waiting for you</span>}
      </p>
      <p className="dim">{formatPeriod({ from: mark.from, to: mark.to ?? now }, now)}</p>
    </>
  );
}

function OneRun({ mark }: { mark: Mark }) {
  const { data: run } = useQuery(markedRunQuery(mark));
  const tone = run?.wentWrong ? "bad" : run?.needsPerson ? "ask" : "";
  return (
    <>
      {run && (
        <>
          <p className="cut">
            <strong>{clip(runName(run), 100)}</strong>{" "}
            <span className="dim">{run.argumentsPreview}</span>
          </p>
          <p className={`clamp ${tone}`}>{describeActivity(run)}</p>
        </>
      )}
      <p className="dim">
        {formatMoment(mark.from)}
        {mark.to !== null && ` · ${formatFinalSpan(mark.to - mark.from)}`}
        {!!run?.waited && `, of which ${formatFinalSpan(run.waited)} waiting for you`}
      </p>
    </>
  );
}
