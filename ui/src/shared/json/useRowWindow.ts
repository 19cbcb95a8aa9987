// Which of very many rows of one height are in sight. A browser caps an element's height, so past
// that a pixel of scrolling stands for more than a pixel of rows.

import { useCallback, useRef, useState } from "react";

/** This must equal the height of a row in json.css. */
const ROW_HEIGHT = 19;
export const ROWS_IN_SIGHT = 22;
const TALLEST = 10_000_000;

export function useRowWindow(count: number) {
  const scroller = useRef<HTMLDivElement>(null);
  const [scrolled, setScrolled] = useState(0);
  const shown = Math.min(count, ROWS_IN_SIGHT);
  const hidden = count - shown;
  const step = Math.min(ROW_HEIGHT, TALLEST / hidden);

  /** Brings a row to the middle, unless it is in sight. */
  const reveal = useCallback(
    (position: number) => {
      const element = scroller.current;
      if (!element) return;
      const first = Math.round(element.scrollTop / step);
      if (position >= first && position < first + shown) return;
      element.scrollTop = (position - Math.floor(shown / 2)) * step;
      setScrolled(element.scrollTop);
    },
    [step, shown],
  );

  const first = Math.min(hidden, Math.max(0, Math.round(scrolled / step)));
  return {
    scroller,
    first,
    last: first + shown,
    height: shown * ROW_HEIGHT,
    /** How far there is to scroll. */
    range: Math.ceil(hidden * step),
    onScroll: () => setScrolled(scroller.current?.scrollTop ?? 0),
    reveal,
  };
}
