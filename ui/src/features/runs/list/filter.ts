// What a view and the person's filters select, as the engine takes it and as the page applies it.

import type { RunFilter, RunState, RunSummary } from "../../../backend";
import { ANY_RUN } from "../../../shared/runs/filter";
import { STATES, TOOL_ERROR } from "../../../shared/runs/words";
import type { Filters, View } from "../../../state/navigation";

const LIVE: RunState[] = ["starting", "working", "needs_input"];

/** Only live runs need the person, and the page has all of those, so the engine is not asked. */
export type ListFilter = RunFilter & { needsPerson: boolean | null };

export const EVERY_RUN: ListFilter = { ...ANY_RUN, needsPerson: null };

export function toRunFilter(view: View, filters: Filters): ListFilter {
  const chosen = filters.states ?? [];
  const states = new Set(chosen.map((state) => (state === "tool_error" ? "completed" : state)));
  const withToolErrors = chosen.includes("tool_error");
  return {
    ...EVERY_RUN,
    needsPerson: isLiveView(view) ? view.type === "needsYou" : null,
    states: isLiveView(view) ? LIVE : [...states],
    toolError: withToolErrors === chosen.includes("completed") ? null : withToolErrors,
    wentWrong: view.type === "wrong",
    server: view.type === "server" ? view.server : (filters.server ?? null),
    tool: filters.tool ?? null,
    period: filters.period ?? null,
    byPerson: filters.byPerson ?? false,
    client: filters.client ?? null,
    folder: filters.folder ?? null,
    traceId: filters.traceId ?? null,
    search: filters.search?.trim() || null,
  };
}

/** The words for the states that a filter selects. */
export function stateWords({ states, toolError }: RunFilter): string[] {
  const { word } = STATES.completed;
  const completed = toolError === null ? [word, TOOL_ERROR] : [toolError ? TOOL_ERROR : word];
  return states.flatMap((state) => (state === "completed" ? completed : STATES[state].word));
}

export function isLiveView(view: View): boolean {
  return view.type === "needsYou" || view.type === "active";
}

export function isNarrowed({ search, ...others }: Filters): boolean {
  return [search?.trim(), ...Object.values(others)].some(Boolean);
}

/** Applies all of the filter but its search, which only the engine can do. */
export function matches(run: RunSummary, filter: ListFilter): boolean {
  const { period } = filter;
  const fits = <T>(wanted: T | null, value?: T | null) => wanted === null || wanted === value;
  return (
    (filter.states.length === 0 || filter.states.includes(run.state)) &&
    fits(filter.needsPerson, run.needsPerson) &&
    (run.state !== "completed" || fits(filter.toolError, run.outcome?.toolError)) &&
    (!filter.wentWrong || run.wentWrong) &&
    (!filter.byPerson || run.origin === null) &&
    (!period || (run.createdAt < period.to && (run.outcome?.at ?? period.from) >= period.from)) &&
    fits(filter.tool, run.tool) &&
    fits(filter.server, run.serverId) &&
    fits(filter.client, run.origin?.client) &&
    fits(filter.folder, run.origin?.folder) &&
    fits(filter.traceId, run.origin?.traceId)
  );
}

/** The filter's live or ended runs alone, or `null` if it can have none. */
export function partOf(filter: RunFilter, part: "live" | "ended"): RunFilter | null {
  const all = filter.states.length > 0 ? filter.states : (Object.keys(STATES) as RunState[]);
  const states = all.filter((state) => LIVE.includes(state) === (part === "live"));
  return states.length > 0 ? { ...filter, states } : null;
}
