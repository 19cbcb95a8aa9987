// The pointer and the keys on the lanes: a hover tells, a click leads on, and a drag zooms.

import {
  type KeyboardEvent,
  type MouseEvent,
  type PointerEvent,
  type ReactNode,
  useEffect,
  useState,
} from "react";
import type { Period, RunNumber } from "../../../backend";
import { OpenTip } from "../../../shared/components/Tip";
import { openRunMenu } from "../../../shared/runs/menu";
import { notifyFailure } from "../../../state/notices";
import { queryClient } from "../../../state/queries";
import { markAfter, markAt, type Placed, type PlacedLane, type Scale, timeAt } from "./geometry";
import { MarkFacts } from "./MarkFacts";
import { markedRunQuery, showMark } from "./targets";

/** A shorter drag, in pixels, is a click. */
const SHORTEST_DRAG = 6;
const MOVING_KEYS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Home", "End"];

type Props = {
  lanes: PlacedLane[];
  scale: Scale;
  onZoomIn: (period: Period) => void;
  onZoomOut: () => void;
  children: ReactNode;
};

export function Pointing({ lanes, scale, onZoomIn, onZoomOut, children }: Props) {
  // The mark is remembered by its run, which stays the same when the lanes are read again.
  const [pointed, setPointed] = useState<RunNumber>();
  const [drag, setDrag] = useState<{ from: number; to: number }>();
  const current =
    pointed === undefined
      ? undefined
      : lanes.flatMap((it) => it.marks).find((it) => it.mark.run === pointed);
  const isDragging = drag !== undefined && Math.abs(drag.to - drag.from) >= SHORTEST_DRAG;
  const point = (placed?: Placed) => setPointed(placed?.mark.run);

  function onPointerDown(event: PointerEvent) {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const [x] = placeOf(event);
    setDrag({ from: x, to: x });
  }

  function onPointerMove(event: PointerEvent) {
    const [x, y] = placeOf(event);
    if (drag) setDrag({ ...drag, to: Math.min(scale.width, Math.max(0, x)) });
    point(isDragging ? undefined : markAt(lanes, x, y));
  }

  function onPointerUp(event: PointerEvent) {
    if (!drag) return;
    setDrag(undefined);
    const [one, other] = [timeAt(drag.from, scale), timeAt(drag.to, scale)];
    if (isDragging) return onZoomIn({ from: Math.min(one, other), to: Math.max(one, other) });
    const clicked = markAt(lanes, ...placeOf(event));
    if (clicked) showMark(clicked.lane, clicked.mark);
  }

  function onContextMenu(event: MouseEvent) {
    if (current?.mark.runs !== 1) return;
    event.preventDefault();
    queryClient
      .fetchQuery(markedRunQuery(current.mark))
      .then((run) => run && openRunMenu(event, run), notifyFailure);
  }

  function zoomAround(placed: Placed | undefined) {
    const middle = timeAt(placed ? placed.x + placed.width / 2 : scale.width / 2, scale);
    const reach = (scale.period.to - scale.period.from) / 8;
    onZoomIn({ from: middle - reach, to: middle + reach });
  }

  function onKeyDown(event: KeyboardEvent) {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (MOVING_KEYS.includes(key)) point(markAfter(key, lanes, current));
    else if (key === "Enter" && current) showMark(current.lane, current.mark);
    else if (key === "+" || key === "=") zoomAround(current);
    else if (key === "-") onZoomOut();
    else if (key === "Escape") point(undefined);
    else return;
    event.preventDefault();
  }

  return (
    <div
      className={current ? "plot has-mark" : "plot"}
      role="application"
      aria-label="Lanes. The arrow keys walk the runs, Enter opens one, and plus and minus zoom."
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the keys that its label names
      tabIndex={0}
      onPointerDown={onPointerDown}
      onPointerMove={onPointerMove}
      onPointerUp={onPointerUp}
      onPointerCancel={() => setDrag(undefined)}
      onPointerLeave={() => point(undefined)}
      onContextMenu={onContextMenu}
      onKeyDown={onKeyDown}
      onBlur={() => point(undefined)}
    >
      {children}
      {isDragging && (
        <div
          className="plot-drag"
          style={{ left: Math.min(drag.from, drag.to), width: Math.abs(drag.to - drag.from) }}
        />
      )}
      {current && <Cursor key={current.mark.run} {...current} />}
      <div className="spoken" role="status">
        {current && <MarkFacts {...current} now={Date.now()} />}
      </div>
    </div>
  );
}

function placeOf({ clientX, clientY, currentTarget }: MouseEvent): [x: number, y: number] {
  const { left, top } = currentTarget.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

function Cursor({ x, y, width, height, lane, mark }: Placed) {
  const [ring, setRing] = useState<HTMLElement | null>(null);
  useEffect(() => {
    if (ring?.parentElement?.matches(":focus-visible")) ring.scrollIntoView({ block: "nearest" });
  }, [ring]);
  return (
    <>
      <div ref={setRing} className="plot-ring" style={{ left: x, top: y, width, height }} />
      {ring && (
        <OpenTip anchor={ring}>
          <MarkFacts lane={lane} mark={mark} now={Date.now()} />
        </OpenTip>
      )}
    </>
  );
}
