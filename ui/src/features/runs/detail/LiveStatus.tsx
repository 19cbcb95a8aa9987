// How a live run is getting on: its progress and estimate, and warnings that come with time.

import type { EngineEvent, RunDetail } from "../../../backend";
import { Callout } from "../../../shared/components/Callout";
import { useNow } from "../../../shared/hooks/useNow";
import { describeActivity, percent } from "../../../shared/runs/words";
import { clip, counted } from "../../../shared/text/text";
import { formatMeasure, formatSpan } from "../../../shared/text/time";
import { ProgressBar } from "../list/ProgressBar";
import { useUsualTime } from "../list/usual";
import { describeEstimate, estimate, longSilence, shortTtl } from "./estimates";

export function LiveStatus({ detail, events }: { detail: RunDetail; events: EngineEvent[] }) {
  const run = detail.summary;
  const now = useNow();
  const isMoving = run.state === "working" && !run.hold && !run.cancelRequested;
  const hasBar = percent(run.progress) !== null;
  const usual = useUsualTime(run, now);
  const left = estimate(events, now);
  const silence = longSilence(detail, events, now);
  const ttl = shortTtl(detail, now);
  return (
    <>
      {isMoving && (run.activity !== null || usual) && (
        <div className="now">
          {/* Beside a bar it changes often, and must not move the tabs by wrapping. */}
          <p className={hasBar ? "cut" : "clamp"}>{clip(describeActivity(run), 600)}</p>
          {hasBar && (
            <div className="row">
              <ProgressBar run={run} />
              {left !== null && <span className="figure dim">· {describeEstimate(left)}</span>}
            </div>
          )}
          {usual && (
            <p className="dim">
              Usually takes {formatMeasure(usual.median)}, going by its last{" "}
              {counted(usual.runs, "good run")}.
            </p>
          )}
        </div>
      )}
      {usual?.isSlow && (
        <Callout tone="warn">
          <strong>Much slower than usual</strong>
          <p className="dim">It has worked for {formatSpan(now - run.createdAt - run.waited)}.</p>
        </Callout>
      )}
      {silence !== null && (
        <Callout tone="warn">
          <strong>Nothing heard for {formatSpan(silence)}</strong>
          <p className="dim">It may be stuck, or the tool may just not report progress.</p>
        </Callout>
      )}
      {ttl !== null && (
        <Callout tone="warn">
          <strong>
            {ttl > 0
              ? `The server may forget this task in ${formatSpan(ttl)}`
              : "The server may forget this task at any moment"}
          </strong>
          <p className="dim">
            Its time to live {ttl > 0 ? "is nearly over" : "has passed"}.{" "}
            {run.state === "needs_input"
              ? "Answer soon, so that it can finish."
              : "Taskwatch follows it for as long as the server knows it."}
          </p>
        </Callout>
      )}
    </>
  );
}
