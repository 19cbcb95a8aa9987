// The day at a glance: what ran when, what needs the person, what went wrong, and how the tools fare.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ZoomOut } from "lucide-react";
import { create } from "zustand";
import { execute, type Period } from "../../backend";
import { ErrorNote } from "../../shared/components/ErrorNote";
import { Segmented } from "../../shared/components/Segmented";
import { ResumedLine } from "../../shared/runs/ResumedLine";
import { formatPeriod } from "../../shared/text/time";
import { openNewRun } from "../../state/navigation";
import { cellsIn } from "./lanes/geometry";
import { Lanes } from "./lanes/Lanes";
import { Legend } from "./lanes/Legend";
import { NeedsYou } from "./NeedsYou";
import { RANGES, ticksOf } from "./period";
import { ToolTable } from "./ToolTable";
import { chooseRange, useScope, zoomIn, zoomOut } from "./useScope";
import { WentWrong } from "./WentWrong";
import "./overview.css";

/** The axis has at most one tick in this many pixels, so that its labels do not touch. */
const WIDTH_OF_TICK = 70;

/** The lanes' width outlasts the page, so that on a return the query need not wait for a layout. */
const useWidth = create(() => ({ width: 0 }));
const setWidth = (width: number) => useWidth.setState({ width });

export function OverviewPane() {
  const { range, period, isZoomed } = useScope();
  const width = useWidth((state) => state.width);
  const { data: report, error } = useReport(period, cellsIn(width));
  const shown = report?.period ?? period;

  return (
    <>
      <header>
        <h1 className="grow">Overview</h1>
        {isZoomed && (
          <button type="button" className="row zoom" onClick={zoomOut}>
            <ZoomOut /> Zoom out <span className="dim">{formatPeriod(period, Date.now())}</span>
          </button>
        )}
        <div>
          <Segmented label="Period" options={RANGES} value={range} onChange={chooseRange} />
        </div>
        <button type="button" className="primary" onClick={openNewRun}>
          New run
        </button>
      </header>
      <ResumedLine />
      <ErrorNote error={error} />
      <section aria-label="Runs over time">
        <Lanes
          lanes={report?.lanes}
          scale={{ period: shown, cells: report?.cells ?? 1, width }}
          ticks={ticksOf(shown, width / WIDTH_OF_TICK)}
          onResize={setWidth}
          onZoomIn={zoomIn}
          onZoomOut={zoomOut}
        />
        <Legend waited={report?.waited ?? 0} />
      </section>
      {report && (
        <>
          <div className="overview-lists">
            <NeedsYou />
            <WentWrong period={shown} isZoomed={isZoomed} />
          </div>
          <ToolTable tools={report.tools} period={shown} />
        </>
      )}
    </>
  );
}

function useReport(period: Period, cells: number) {
  return useQuery({
    queryKey: ["report", period, cells],
    async queryFn() {
      return { ...(await execute({ type: "reportPeriod", period, cells })), period, cells };
    },
    enabled: cells > 0,
    placeholderData: keepPreviousData,
    meta: {
      revision: ({ snapshots, listings, overview: { totalRuns, deletions } }) =>
        `${snapshots} ${listings} ${totalRuns} ${deletions}`,
      spacing: 1000,
    },
  });
}
