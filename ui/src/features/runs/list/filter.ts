// What a view and the person's filters select, as the engine takes it and as the page applies it.

import type { RunFilter, RunState, RunSummary } from "../../../backend";
import { STATES } from "../../../shared/runs/words";
import type { Filters, View } from "../../../state/navigation";

const LIVE: RunState[] = ["starting", "working", "needs_input"];

/** Only live runs need the person, and the page has all of those, so the engine is not asked. */
export type ListFilter = RunFilter & { needsPerson: boolean | null };

export const EVERY_RUN: ListFilter = {
  needsPerson: null,
  states: [],
  toolError: null,
  server: null,
  client: null,
  folder: null,
  traceId: null,
  search: null,
  before: null,
  limit: null,
};

export function toRunFilter(view: View, filters: Filters): ListFilter {
  // To the engine a tool error is a completed run, but a person looks for it apart.
  const isToolError = filters.state === "tool_error";
  const state = filters.state === "tool_error" ? "completed" : filters.state;
  return {
    ...EVERY_RUN,
    needsPerson: isLiveView(view) ? view.type === "needsYou" : null,
    states: isLiveView(view) ? LIVE : state ? [state] : [],
    toolError: state === "completed" ? isToolError : null,
    server: view.type === "server" ? view.server : (filters.server ?? null),
    client: filters.client ?? null,
    folder: filters.folder ?? null,
    traceId: filters.traceId ?? null,
    search: filters.search?.trim() || null,
  };
}

export function isLiveView(view: View): boolean {
  return view.type === "needsYou" || view.type === "active";
}

export function isNarrowed({ search, ...others }: Filters): boolean {
  return [search?.trim(), ...Object.values(others)].some(Boolean);
}

/** All but the search, which only the engine can do. */
export function matches(run: RunSummary, filter: ListFilter): boolean {
  const fits = <T>(wanted: T | null, value?: T | null) => wanted === null || wanted === value;
  return (
    (filter.states.length === 0 || filter.states.includes(run.state)) &&
    fits(filter.needsPerson, run.needsPerson) &&
    fits(filter.toolError, run.outcome?.toolError) &&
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
