// The range and the zoom that the person has chosen. They stay while another view is open.

import { useEffect, useState } from "react";
import { create } from "zustand";
import type { Period } from "../../backend";
import { MINUTE, SECOND } from "../../shared/text/time";
import { useEngine } from "../../state/engine";
import { periodOf, type Range, rangeFor } from "./period";

const SHORTEST_ZOOM = 2 * SECOND;

const useChoice = create<{ range: Range | null; zooms: Period[] }>(() => ({
  range: null,
  zooms: [],
}));

export function chooseRange(range: Range) {
  useChoice.setState({ range, zooms: [] });
}

export function zoomIn({ from, to }: Period) {
  const margin = Math.max(0, SHORTEST_ZOOM - (to - from)) / 2;
  const period = { from: Math.floor(from - margin), to: Math.ceil(to + margin) };
  useChoice.setState(({ zooms }) => ({ zooms: [...zooms, period] }));
}

export function zoomOut() {
  useChoice.setState(({ zooms }) => ({ zooms: zooms.slice(0, -1) }));
}

export function useScope(): { range: Range; period: Period; isZoomed: boolean } {
  const { range: chosen, zooms } = useChoice();
  const [fitting] = useState(rangeWithLatestRun);
  const [, moveOn] = useState(0);
  const range = chosen ?? fitting;
  const period = periodOf(range, Date.now());

  useEffect(() => {
    // A timer stands still while the machine sleeps, so it looks each minute.
    let timer: number;
    (function look() {
      const left = period.to - Date.now();
      if (left <= 0) moveOn(period.to);
      else timer = window.setTimeout(look, Math.min(left, MINUTE));
    })();
    return () => window.clearTimeout(timer);
  }, [period.to]);

  return { range, period: zooms.at(-1) ?? period, isZoomed: zooms.length > 0 };
}

function rangeWithLatestRun(): Range {
  const { live, settled, overview } = useEngine.getState();
  if (live.size > 0 || overview.totalRuns === 0) return "hour";
  const ends = [...settled.values()].map((run) => run.outcome?.at ?? 0);
  return ends.length > 0 ? rangeFor(Math.max(...ends), Date.now()) : "today";
}
