// The Wire tab: the frames that were sent and received for a run.

import { useQuery } from "@tanstack/react-query";
import { ArrowLeft, ArrowRight } from "lucide-react";
import { memo, useState } from "react";
import { execute, type RecordedFrame, type RunSummary } from "../../../backend";
import { Empty } from "../../../shared/components/Empty";
import { ErrorNote } from "../../../shared/components/ErrorNote";
import { Latest } from "../../../shared/components/Latest";
import { JsonView } from "../../../shared/json/JsonView";
import { type Tail, tailQuery } from "../../../shared/logs/tailQuery";
import { clip, counted } from "../../../shared/text/text";
import { formatClock, formatFinalSpan } from "../../../shared/text/time";
import { findRun } from "../../../state/engineState";
import { preview } from "./preview";
import { whileLive } from "./useRun";
import "./wire.css";

const MOST_KEPT = 2000;

export function WireView({ run: { id: run, outcome } }: { run: RunSummary }) {
  const tail: Tail<RecordedFrame> = {
    queryKey: ["runFrames", run],
    readAfter: (after) => execute({ type: "runFrames", run, after }),
    revision: (engine) => findRun(engine, run)?.revision,
  };
  const { data: frames, error } = useQuery({
    ...tailQuery(tail, MOST_KEPT),
    ...whileLive(!outcome),
  });
  if (!frames) return <ErrorNote error={error} />;
  if (frames.length === 0) {
    return <Empty title="No frames">What is sent and received for this run appears here.</Empty>;
  }
  return (
    <Latest className="wire" items={frames}>
      {(recorded) => <FrameRow key={recorded.seq} recorded={recorded} />}
    </Latest>
  );
}

const FrameRow = memo(function FrameRow({ recorded }: { recorded: RecordedFrame }) {
  const { direction, kind, method, latency, body, shortened, skipped } = recorded.frame;
  const [open, setOpen] = useState(false);
  const isSent = direction === "sent";
  const Arrow = isSent ? ArrowRight : ArrowLeft;
  return (
    <li>
      {skipped > 0 && (
        <p className="hint wire-gap">
          {counted(skipped, "frame")} not recorded: unchanged polls, or a flood
        </p>
      )}
      <button type="button" className="row" aria-expanded={open} onClick={() => setOpen(!open)}>
        <time className="hint">{formatClock(recorded.at)}</time>
        <span className={`row wire-direction ${isSent ? "work" : "dim"}`}>
          <Arrow />
          {isSent ? "Sent" : "Received"}
        </span>
        <code className="cut">{clip(method ?? "", 200)}</code>
        {(kind === "result" || kind === "error") && (
          <span className={`figure ${kind === "error" ? "bad" : "dim"}`}>{kind}</span>
        )}
        <code className="cut grow dim" aria-hidden>
          {preview(body)}
        </code>
        {shortened && <span className="figure ask">shortened</span>}
        {latency !== null && <span className="figure hint">{formatLatency(latency)}</span>}
      </button>
      {open && (
        <div className="wire-body">
          {shortened && <p className="hint">Long strings and lists were cut in this record.</p>}
          <JsonView text={body} label="the frame" />
        </div>
      )}
    </li>
  );
});

function formatLatency(millis: number): string {
  return millis < 1000 ? `${millis} ms` : formatFinalSpan(millis);
}
