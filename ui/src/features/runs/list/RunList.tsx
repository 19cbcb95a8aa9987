// The list of runs. Only the rows in sight are drawn, and the arrow keys walk through all.

import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, useCallback, useEffect, useMemo, useRef } from "react";
import type { RunFilter } from "../../../backend";
import { openDialog, selectRun, useNavigation } from "../../../state/navigation";
import { RunRow, rowId } from "./RunRow";
import type { Row } from "./rows";

const RUN_HEIGHT = 54;
const AGENT_RUN_HEIGHT = 72;
const HEADING_HEIGHT = 34;
/** Rows. The next page is there before a quick scroll reaches the end. */
const READ_AHEAD = 50;

type Props = { filter: RunFilter; rows: Row[]; onNearEnd: () => void };

export function RunList({ filter, rows, onNearEnd }: Props) {
  const selected = useNavigation((state) => state.run);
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
  useEffect(() => {
    if (nearEnd) onNearEnd();
  }, [nearEnd, onNearEnd]);

  const index = useMemo(() => rows.findIndex((row) => row.key === selected), [rows, selected]);
  /** Where a run was deleted by key, so that the arrows go on from there. */
  const gap = useRef(-1);

  // biome-ignore lint/correctness/useExhaustiveDependencies: another filter is another list
  useEffect(() => {
    gap.current = -1;
    scroller.current?.scrollTo(0, 0);
  }, [filter]);

  function onKeyDown(event: KeyboardEvent) {
    const ended = rows[index]?.run?.actions.includes("delete") ? selected : null;
    if (event.key === "Delete" && ended) {
      gap.current = index - 0.5;
      openDialog({ type: "deleteRun", run: ended });
      return;
    }
    const current = index < 0 ? Math.min(gap.current, rows.length - 1.5) : index;
    const moves: Record<string, () => number> = {
      ArrowDown: () => rows.findIndex((row, index) => row.run && index > current),
      ArrowUp: () => rows.findLastIndex((row, index) => row.run && index < current),
      Home: () => rows.findIndex((row) => row.run),
      End: () => rows.length - 1,
    };
    const target = moves[event.key]?.();
    if (target === undefined) return;
    event.preventDefault();
    const run = rows[target]?.run;
    if (!run) return;
    gap.current = -1;
    selectRun(run.id);
    list.scrollToIndex(target);
  }

  const isDrawn = selected !== null && items.some((item) => item.key === selected);
  return (
    <div
      ref={scroller}
      className="run-list"
      role="listbox"
      aria-label="Runs"
      aria-activedescendant={isDrawn ? rowId(selected) : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: list.getTotalSize() }}>
        {items.map(({ index, start, size }) => {
          const row = rows[index];
          return (
            row && (
              <div key={row.key} style={{ top: start, height: size }}>
                {row.run ? (
                  <RunRow listed={row.run} selected={row.key === selected} />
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
