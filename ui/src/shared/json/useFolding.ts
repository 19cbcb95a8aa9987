// What is folded in a JSON view, which row is chosen, and how the keys change both.

import { type KeyboardEvent, useCallback, useMemo, useState } from "react";
import { ancestorsOf, type Outline, partnerOf, unfoldedRows } from "./outline";
import { ROWS_IN_SIGHT } from "./useRowWindow";

export type Folding = ReturnType<typeof useFolding>;

export function useFolding(outline: Outline) {
  const [folded, setFolded] = useState(() => new Uint8Array(outline.depths.length));
  const [chosen, setChosen] = useState<number>();
  const rows = useMemo(() => unfoldedRows(outline, folded), [outline, folded]);
  const opens = (row: number) => partnerOf(outline, row) > row;

  /** Unfolds whatever hides it. */
  const choose = useCallback(
    (row: number) => {
      setChosen(row);
      setFolded((marks) => {
        const hiding = ancestorsOf(outline, row).filter((ancestor) => marks[ancestor]);
        if (hiding.length === 0) return marks;
        const copy = marks.slice();
        for (const ancestor of hiding) copy[ancestor] = 0;
        return copy;
      });
    },
    [outline],
  );

  function toggle(row: number) {
    setChosen(row);
    if (opens(row)) setFolded(folded.with(row, folded[row] ? 0 : 1));
  }

  /** The outermost value stays open. */
  function foldAll(fold: boolean) {
    setChosen(undefined);
    setFolded(folded.map((_, row) => Number(fold && row > 0 && opens(row))));
  }

  /** Closing brackets are passed over. */
  function move(by: number) {
    const isValue = (row: number) => partnerOf(outline, row) >= row;
    const from = chosen === undefined ? -1 : rows.indexOf(chosen);
    const to = Math.max(0, from + by);
    const ahead = by > 0 ? rows.subarray(to).find(isValue) : undefined;
    setChosen(ahead ?? rows.subarray(0, to + 1).findLast(isValue));
  }

  function onKeyDown(event: KeyboardEvent) {
    const row = chosen ?? 0;
    const isOpen = opens(row) && !folded[row];
    const keys: Record<string, () => void> = {
      ArrowDown: () => move(1),
      ArrowUp: () => move(-1),
      PageDown: () => move(ROWS_IN_SIGHT),
      PageUp: () => move(-ROWS_IN_SIGHT),
      End: () => move(rows.length),
      Home: () => setChosen(0),
      ArrowRight: () => (isOpen ? move(1) : toggle(row)),
      ArrowLeft: () => (isOpen ? toggle(row) : setChosen(ancestorsOf(outline, row).at(-1) ?? 0)),
      Enter: () => toggle(row),
      Escape: () => setChosen(undefined),
    };
    const act = keys[event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  }

  const isAnyFolded = rows.length < folded.length;
  return { rows, folded, isAnyFolded, chosen, choose, toggle, foldAll, onKeyDown };
}
