// Runs over time, with a lane for each server and caller.

import { memo, useLayoutEffect, useMemo, useRef } from "react";
import type { Lane, Period } from "../../../backend";
import { Empty } from "../../../shared/components/Empty";
import { useNow } from "../../../shared/hooks/useNow";
import { type PlacedLane, place, type Scale, type Shapes, shapesOf, timeAt, xOf } from "./geometry";
import { Pointing } from "./Pointing";
import { describeCaller, showLane } from "./targets";
import "./lanes.css";

/** The room that a time on the axis needs, in pixels. */
const LABEL = 56;

type Props = {
  /** `undefined` until they have been read. */
  lanes: Lane[] | undefined;
  scale: Scale;
  ticks: { at: number; label: string }[];
  onResize: (width: number) => void;
  onZoomIn: (period: Period) => void;
  onZoomOut: () => void;
};

export function Lanes({ lanes, scale, ticks, onResize, onZoomIn, onZoomOut }: Props) {
  const axis = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const measure = () => onResize(axis.current?.clientWidth ?? 0);
    const observer = new ResizeObserver(measure);
    if (axis.current) observer.observe(axis.current);
    measure();
    return () => observer.disconnect();
  }, [onResize]);

  const { period, cells, width } = scale;
  const isLive = useMemo(
    () => lanes?.some(({ marks }) => marks.some((it) => it.to === null)),
    [lanes],
  );
  // The picture is made again only when the present has moved on by a pixel.
  const edge = xOf(useNow(isLive === true), scale);
  const drawn = useMemo(() => {
    const scale = { period, cells, width };
    const placed = place(lanes ?? [], scale, timeAt(edge, scale));
    return { placed, shapes: placed.map(({ marks }) => shapesOf(marks, scale)) };
  }, [lanes, period, cells, width, edge]);
  const height = drawn.placed.reduce((sum, lane) => sum + lane.height, 0);

  return (
    <div className="lanes">
      <div className="lanes-head" aria-hidden>
        <div ref={axis}>
          {ticks.map(({ at, label }) => (
            <span key={at} style={{ left: xOf(at, scale) }}>
              {xOf(at, scale) < width - LABEL && label}
            </span>
          ))}
        </div>
      </div>
      {lanes?.length === 0 && <Empty title="Nothing ran in this time" />}
      {height > 0 && (
        <div className="lanes-body">
          <div>
            {drawn.placed.map((it) => (
              <Name
                key={JSON.stringify([it.lane.serverId, it.lane.caller])}
                {...it}
                period={period}
              />
            ))}
          </div>
          <Pointing lanes={drawn.placed} scale={scale} onZoomIn={onZoomIn} onZoomOut={onZoomOut}>
            <svg width={width} height={height} aria-hidden>
              <pattern
                id="waiting"
                width="4"
                height="4"
                patternUnits="userSpaceOnUse"
                patternTransform="rotate(45)"
              >
                <rect className="stripe-ground" width="4" height="4" />
                <rect className="stripe" width="1.5" height="4" />
              </pattern>
              <path
                className="ink-grid"
                d={[
                  ...ticks.map(({ at }) => `M${xOf(at, scale) + 0.5} 0V${height}`),
                  ...drawn.placed.slice(1).map(({ top }) => `M0 ${top + 0.5}H${width}`),
                ].join("")}
              />
              {drawn.placed.map(({ top }, index) => (
                <Marks key={top} {...drawn.shapes[index]} />
              ))}
            </svg>
          </Pointing>
        </div>
      )}
    </div>
  );
}

function Name({ lane, height, period }: PlacedLane & { period: Period }) {
  return (
    <button
      type="button"
      className="lane-name"
      style={{ height }}
      onClick={() => showLane(lane, period)}
    >
      <span className="cut">{lane.server}</span>{" "}
      <small className="cut dim">{describeCaller(lane.caller)}</small>
    </button>
  );
}

/** A few paths for a whole lane, since an element for each mark would take frames to lay out. */
const Marks = memo(({ done, working, waiting, wrong, partlyWrong }: Partial<Shapes>) => (
  <g>
    <path className="ink-done" d={done} />
    <path className="ink-working" d={working} />
    <path className="ink-waiting" d={waiting} fill="url(#waiting)" />
    <path className="ink-halo" d={wrong} />
    <path className="ink-wrong" d={wrong} />
    <path className="ink-wrong fine" d={partlyWrong} />
  </g>
));
