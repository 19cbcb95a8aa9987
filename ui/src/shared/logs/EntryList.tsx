// A log's entries. Only those in sight are drawn, and the end stays in sight while it is followed.

import { useVirtualizer } from "@tanstack/react-virtual";
import { useCallback, useLayoutEffect, useRef } from "react";
import { LogEntry } from "./LogEntry";
import type { Entry } from "./tracebacks";

const LINE_HEIGHT = 21;
/** Within this many pixels counts as the end, since zooming leaves a scroll a fraction short. */
const NEAR_THE_END = 6;

type Props = {
  entries: Entry[];
  wraps: boolean;
  marksShared: boolean;
  follows: boolean;
  onFollow: (follows: boolean) => void;
};

export function EntryList({ entries, wraps, marksShared, follows, onFollow }: Props) {
  const scroller = useRef<HTMLElement>(null);
  const lastTop = useRef(0);
  const list = useVirtualizer({
    count: entries.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => LINE_HEIGHT,
    getItemKey: useCallback((index: number) => entries[index]?.seq ?? index, [entries]),
    overscan: 8,
  });
  const items = list.getVirtualItems();
  const height = list.getTotalSize();

  // biome-ignore lint/correctness/useExhaustiveDependencies: either of them moves the end
  useLayoutEffect(() => {
    if (!follows || !scroller.current) return;
    scroller.current.scrollTop = scroller.current.scrollHeight;
    lastTop.current = scroller.current.scrollTop;
  }, [follows, height, entries]);

  function onScroll() {
    if (!scroller.current) return;
    const { scrollTop, scrollHeight, clientHeight } = scroller.current;
    if (scrollHeight - scrollTop - clientHeight < NEAR_THE_END) onFollow(true);
    else if (scrollTop < lastTop.current) onFollow(false);
    lastTop.current = scrollTop;
  }

  return (
    <section
      ref={scroller}
      className={wraps ? "log mono" : "log mono unwrapped"}
      aria-label="Log"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      onScroll={onScroll}
    >
      <ol style={{ height, paddingTop: items[0]?.start }}>
        {items.map(({ key, index }) => {
          const entry = entries[index];
          return (
            <li key={key} ref={list.measureElement} data-index={index}>
              {entry && <LogEntry entry={entry} marksShared={marksShared} />}
            </li>
          );
        })}
      </ol>
    </section>
  );
}
