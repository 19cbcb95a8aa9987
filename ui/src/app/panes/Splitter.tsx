// The edge of a pane, moved by dragging or with the arrow keys.

import { type KeyboardEvent, type PointerEvent, useRef } from "react";
import { clamp, type WidthRange } from "./widths";

const STEP = 16;

type Props = {
  label: string;
  range: WidthRange;
  onMove: (width: number) => void;
  onRest: () => void;
};

export function Splitter({ label, range: { value, least, most }, onMove, onRest }: Props) {
  /** Where the pointer would be for a width of nothing. */
  const origin = useRef(0);

  function onPointerDown(event: PointerEvent) {
    if (event.button !== 0) return;
    origin.current = event.clientX - value;
    event.currentTarget.setPointerCapture(event.pointerId);
  }

  function onPointerMove(event: PointerEvent) {
    if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    onMove(clamp(event.clientX - origin.current, least, most));
  }

  function onKeyDown(event: KeyboardEvent) {
    const widths = { ArrowLeft: value - STEP, ArrowRight: value + STEP, Home: least, End: most };
    if (!Object.hasOwn(widths, event.key)) return;
    event.preventDefault();
    onMove(clamp(widths[event.key as keyof typeof widths], least, most));
  }

  return (
    <hr
      className="splitter"
      aria-label={label}
      aria-orientation="vertical"
      aria-valuenow={value}
      aria-valuemin={least}
      aria-valuemax={most}
      tabIndex={0}
      // Otherwise a drag selects the text that it passes.
      onMouseDown={(event) => event.preventDefault()}
      onPointerDown={onPointerDown}
      onPointerMove={onPointerMove}
      onPointerUp={onRest}
      onPointerCancel={onRest}
      onKeyDown={onKeyDown}
      onKeyUp={onRest}
      onBlur={onRest}
    />
  );
}
