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

/** The time now. While `ticking`, the component is drawn again every second. */
export function useNow(ticking = true): number {
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    if (!ticking) return undefined;
    listeners.add(redraw);
    adjustTimer();
    return () => {
      listeners.delete(redraw);
      adjustTimer();
    };
  }, [ticking]);
  return Date.now();
}
