// The panes' widths, which follow a drag at once and are saved at its end.

import { useRef, useState, useSyncExternalStore } from "react";
import type { Panes } from "../../backend";
import { useEngine } from "../../state/engine";
import { setPreference } from "../../state/library";
import { notifyFailure } from "../../state/notices";
import { fitPanes } from "./widths";

export function usePanes() {
  const saved = useEngine((engine) => engine.library.preferences.panes);
  const [moved, setMoved] = useState<Panes>();
  const total = useSyncExternalStore(watchWidth, () => window.innerWidth);
  const ranges = fitPanes(moved ?? saved, total);
  /** This is a ref, since a quick drag ends before its last move has been drawn. */
  const unsaved = useRef<Panes>(undefined);

  const control = (pane: keyof Panes) => ({
    range: ranges[pane],
    onMove: (width: number) => {
      unsaved.current = { sidebar: ranges.sidebar.value, list: ranges.list.value, [pane]: width };
      setMoved(unsaved.current);
    },
    onRest: () => {
      const value = unsaved.current;
      unsaved.current = undefined;
      if (value) setPreference({ type: "panes", value }).catch(notifyFailure);
    },
  });
  return { sidebar: control("sidebar"), list: control("list") };
}

function watchWidth(listener: () => void) {
  window.addEventListener("resize", listener);
  return () => window.removeEventListener("resize", listener);
}
