// One clock for every running timer. It stops when none is shown or the window is hidden.

import { useEffect, useReducer } from "react";

const listeners = new Set<() => void>();
let timer: number | undefined;

function adjustTimer() {
  const wanted = listeners.size > 0 && !document.hidden;
  if (wanted && timer === undefined) timer = window.setInterval(tick, 1000);
  if (!wanted) {
    window.clearInterval(timer);
    timer = undefined;
  }
}

function tick() {
  for (const listener of listeners) listener();
}

document.addEventListener("visibilitychange", () => {
  adjustTimer();
  tick();
});

function listen(listener: () => void) {
  listeners.add(listener);
  adjustTimer();
  return () => {
    listeners.delete(listener);
    adjustTimer();
  };
}

/** The time now. While `ticking`, the component is drawn again every second. */
export function useNow(ticking = true): number {
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  useEffect(() => (ticking ? listen(redraw) : undefined), [ticking]);
  return Date.now();
}
