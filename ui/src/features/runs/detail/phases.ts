// Where a run's time went, derived from its events.

import type { EngineEvent, InputId } from "../../../backend";

export type PhaseKind = "working" | "waiting" | "held" | "unwatched";
type Phase = { kind: PhaseKind; from: number; to: number };

/** Phases that cover `start` to `end` without gap or overlap, even if the clock went backwards. */
export function derivePhases(events: EngineEvent[], start: number, end: number): Phase[] {
  const phases: Phase[] = [];
  const open = new Set<InputId>();
  let held = false;
  let settled = false;

  function extend(until: number, kind = current()) {
    const last = phases.at(-1);
    const from = last?.to ?? start;
    const to = Math.min(until, end);
    if (to <= from) return;
    if (last?.kind === kind) last.to = to;
    else phases.push({ kind, from, to });
  }

  function cutBack(until: number) {
    phases.length = phases.findLastIndex((phase) => phase.from < until) + 1;
    const last = phases.at(-1);
    if (last) last.to = Math.min(last.to, until);
  }

  function current(): PhaseKind {
    // Time after settling counts only for a run that was followed again.
    if (settled) return "unwatched";
    if (open.size > 0) return "waiting";
    return held ? "held" : "working";
  }

  for (const { at, kind } of events) {
    if (kind.type === "resumed") {
      // What a stdio server said meanwhile has carried the phases past this.
      cutBack(kind.unwatchedSince);
      extend(kind.unwatchedSince);
      extend(at, "unwatched");
    }
    extend(at);
    if (kind.type === "asked") open.add(kind.input);
    if (kind.type === "answered" || kind.type === "withdrawn") open.delete(kind.input);
    if (kind.type === "held" || kind.type === "released") held = kind.type === "held";
    if (kind.type === "attached" || kind.type === "resumed") settled = false;
    if (kind.type === "settled") {
      settled = true;
      held = false;
      open.clear();
    }
  }
  extend(end);
  return phases;
}

export function timeIn(phases: Phase[], kind: PhaseKind): number {
  return phases.reduce((sum, phase) => sum + (phase.kind === kind ? phase.to - phase.from : 0), 0);
}
