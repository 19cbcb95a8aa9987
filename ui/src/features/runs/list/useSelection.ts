// What the pointer and the keys do in the list: select one run or several, and act on them.

import { type KeyboardEvent, type MouseEvent, useEffect, useMemo, useRef } from "react";
import type { RunFilter, RunId, RunSummary } from "../../../backend";
import { openContextMenu } from "../../../shared/components/contextMenu";
import { isMenuClick, keysOf } from "../../../shared/platform/keys";
import { openRunMenu } from "../../../shared/runs/menu";
import { useEngine } from "../../../state/engine";
import { findRun } from "../../../state/engineState";
import { openDialog, selectRun, selectRuns, useNavigation } from "../../../state/navigation";
import { questionOf, showInput } from "../../../state/questions";
import { rowId } from "./RunRow";
import type { Row } from "./rows";
import { actionsFor } from "./several";

export function useSelection(rows: Row[], filter: RunFilter, reveal: (index: number) => void) {
  const current = useNavigation((state) => state.run);
  const several = useNavigation((state) => state.several);
  const chosen = useMemo(() => new Set(several.map((run) => run.id)), [several]);
  const index = useMemo(() => rows.findIndex((row) => row.key === current), [rows, current]);
  const isSelected = (run: RunId) => (chosen.size > 0 ? chosen.has(run) : run === current);
  /** The other end of a range that Shift extends. */
  const anchor = useRef<RunId | null>(null);
  /** Where a run was deleted by key, so that the arrows go on from there. */
  const gap = useRef(-1);
  // biome-ignore lint/correctness/useExhaustiveDependencies: another filter is another list
  useEffect(() => {
    gap.current = -1;
  }, [filter]);

  const runsIn = (part: Row[]) => part.flatMap((row) => row.run ?? []);

  function moveTo(target: number, extendsRange: boolean) {
    const run = rows[target]?.run;
    if (!run) return;
    gap.current = -1;
    if (chosen.size === 0) anchor.current = current;
    const from = extendsRange ? rows.findIndex((row) => row.key === anchor.current) : -1;
    if (from < 0) return selectRun(run.id);
    selectRuns(runsIn(rows.slice(Math.min(from, target), Math.max(from, target) + 1)), run.id);
  }

  function toggle(run: RunSummary) {
    anchor.current = run.id;
    selectRuns(
      runsIn(rows).filter(({ id }) => isSelected(id) !== (id === run.id)),
      run.id,
    );
  }

  function rowAt({ target }: MouseEvent): number {
    const id = target instanceof Element ? target.closest(".run-row")?.id : undefined;
    return id ? rows.findIndex((row) => rowId(row.key) === id) : -1;
  }

  function onClick(event: MouseEvent) {
    const target = rowAt(event);
    const run = rows[target]?.run;
    if (!run || isMenuClick(event)) return;
    if (event.ctrlKey || event.metaKey) toggle(run);
    else moveTo(target, event.shiftKey);
  }

  function onContextMenu(event: MouseEvent) {
    const run = rows[rowAt(event)]?.run;
    if (!run) return;
    event.preventDefault();
    showMenu(event, run);
  }

  function showMenu(point: Pick<MouseEvent, "clientX" | "clientY">, run: RunSummary) {
    if (chosen.has(run.id)) return openContextMenu(point, "Runs", actionsFor(several));
    selectRun(run.id);
    openRunMenu(point, findRun(useEngine.getState(), run.id) ?? run);
  }

  function showMenuByKey(run: RunSummary) {
    const row = document.getElementById(rowId(run.id))?.getBoundingClientRect();
    if (row) showMenu({ clientX: row.left + 40, clientY: row.bottom - 8 }, run);
  }

  function review() {
    const question = current !== null && chosen.size === 0 && questionOf(current);
    if (question) showInput(question.id);
  }

  function remove(run: RunSummary) {
    gap.current = index - 0.5;
    if (chosen.size > 0)
      actionsFor(several)
        .find(({ how }) => how === "delete")
        ?.act();
    else if (run.actions.includes("delete")) openDialog({ type: "deleteRun", run: run.id });
  }

  function onKeyDown(event: KeyboardEvent) {
    const run = rows[index]?.run;
    const from = index < 0 ? Math.min(gap.current, rows.length - 1.5) : index;
    const go = (target: number) => {
      moveTo(target, event.shiftKey);
      if (target >= 0) reveal(target);
    };
    const all = () => selectRuns(runsIn(rows), run?.id ?? runsIn(rows)[0]?.id);
    const actions: Record<string, false | undefined | (() => void)> = {
      ArrowDown: () => go(rows.findIndex((row, index) => row.run && index > from)),
      ArrowUp: () => go(rows.findLastIndex((row, index) => row.run && index < from)),
      Home: () => go(rows.findIndex((row) => row.run)),
      End: () => go(rows.length - 1),
      Enter: review,
      Delete: run && (() => remove(run)),
      Escape: run && chosen.size > 0 && (() => selectRun(run.id)),
      ContextMenu: run && (() => showMenuByKey(run)),
      F10: run && event.shiftKey && (() => showMenuByKey(run)),
      "Ctrl+A": all,
    };
    const act = actions[keysOf(event.nativeEvent)] ?? actions[event.key];
    if (!act) return;
    event.preventDefault();
    act();
  }

  return {
    current,
    isSelected,
    handlers: { onClick, onDoubleClick: review, onContextMenu, onKeyDown },
  };
}
