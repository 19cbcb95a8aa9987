// The list of runs. Only the rows in sight are drawn.

import { useVirtualizer } from "@tanstack/react-virtual";
import { useCallback, useEffect, useLayoutEffect, useRef } from "react";
import type { RunFilter } from "../../../backend";
import { useUnseen } from "../../../state/unseen";
import { RunRow, rowId } from "./RunRow";
import type { Row } from "./rows";
import { useSelection } from "./useSelection";

const RUN_HEIGHT = 54;
const AGENT_RUN_HEIGHT = 72;
const HEADING_HEIGHT = 34;
/** The next page is added this many rows before the end, so that a quick scroll finds it there. */
const READ_AHEAD = 50;

type Props = { filter: RunFilter; rows: Row[]; onNearEnd: () => void };

export function RunList({ filter, rows, onNearEnd }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => heightOf(rows[index]),
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    overscan: 3,
    scrollPaddingStart: HEADING_HEIGHT,
  });
  const items = list.getVirtualItems();

  const nearEnd = (items.at(-1)?.index ?? 0) >= rows.length - READ_AHEAD;
  useLayoutEffect(() => {
    if (nearEnd) onNearEnd();
  }, [nearEnd, onNearEnd]);

  const { current, isSelected, handlers } = useSelection(rows, filter, list.scrollToIndex);
  const unseen = useUnseen().runs;

  // biome-ignore lint/correctness/useExhaustiveDependencies: another filter is another list
  useEffect(() => {
    scroller.current?.scrollTo(0, 0);
  }, [filter]);

  const isDrawn = current !== null && items.some((item) => item.key === current);
  return (
    <div
      ref={scroller}
      className="run-list"
      role="listbox"
      aria-label="Runs"
      aria-activedescendant={isDrawn ? rowId(current) : undefined}
      tabIndex={0}
      aria-multiselectable
      {...handlers}
    >
      <div style={{ height: list.getTotalSize() }}>
        {items.map(({ index, start, size }) => {
          const row = rows[index];
          return (
            row && (
              <div key={row.key} style={{ top: start, height: size }}>
                {row.run ? (
                  <RunRow
                    listed={row.run}
                    selected={isSelected(row.key)}
                    current={row.key === current}
                    unseen={unseen.has(row.key)}
                  />
                ) : (
                  <div className="caption">{row.heading}</div>
                )}
              </div>
            )
          );
        })}
      </div>
    </div>
  );
}

function heightOf(row: Row | undefined): number {
  if (!row?.run) return HEADING_HEIGHT;
  return row.run.origin ? AGENT_RUN_HEIGHT : RUN_HEIGHT;
}
