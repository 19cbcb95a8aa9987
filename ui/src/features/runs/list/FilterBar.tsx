// Narrows the list by state, server and agent, and offers to delete what it then shows.

import { useQuery } from "@tanstack/react-query";
import { FilterX, Trash2 } from "lucide-react";
import { useMemo } from "react";
import { execute, type RunFilter } from "../../../backend";
import { IconButton } from "../../../shared/components/IconButton";
import { folderName, STATES, TOOL_ERROR } from "../../../shared/runs/words";
import { clip } from "../../../shared/text/text";
import { useEngine } from "../../../state/engine";
import {
  clearFilters,
  type Filters,
  narrow,
  openDialog,
  useNavigation,
} from "../../../state/navigation";
import { isLiveView, isNarrowed } from "./filter";
import type { Row } from "./rows";

const MOST_TRACES = 20;

type Option = readonly [value: string, title: string];

const STATE_OPTIONS = Object.entries(STATES).flatMap(([state, { word }]): Option[] =>
  state === "failed"
    ? [
        ["tool_error", TOOL_ERROR],
        [state, word],
      ]
    : [[state, word]],
);

export function FilterBar({ filter, rows }: { filter: RunFilter; rows: Row[] }) {
  const view = useNavigation((state) => state.view);
  const filters = useNavigation((state) => state.filters);
  const servers = useEngine((engine) => engine.servers);
  const agents = useAgents();
  const traces = useMemo(() => rows.flatMap((row) => row.run?.origin?.traceId ?? []), [rows]);
  const folders = agents.filter((it) => !filters.client || it.client === filters.client);

  return (
    <div className="filters">
      <fieldset aria-label="Filters">
        {!isLiveView(view) && (
          <Choice
            noun="state"
            options={STATE_OPTIONS}
            value={filters.state}
            onChange={(state) => narrow({ state: state as Filters["state"] })}
          />
        )}
        {view.type !== "server" && (
          <Choice
            noun="server"
            options={servers.map(({ id, settings }) => [id, settings.name])}
            value={filters.server}
            onChange={(server) => narrow({ server })}
          />
        )}
        <Choice
          noun="agent"
          options={distinct(agents.map((it) => it.client))}
          value={filters.client}
          onChange={(client) => narrow({ client })}
        />
        <Choice
          noun="folder"
          options={distinct(folders.map((it) => it.folder))}
          value={filters.folder}
          shorten={folderName}
          onChange={(folder) => narrow({ folder })}
        />
        <Choice
          noun="trace"
          options={distinct(traces).slice(0, MOST_TRACES)}
          value={filters.traceId}
          shorten={(trace) => `Trace ${clip(trace, 8)}`}
          onChange={(traceId) => narrow({ traceId })}
        />
      </fieldset>
      {isNarrowed(filters) && (
        <IconButton icon={FilterX} label="Clear filters" onClick={clearFilters} />
      )}
      {rows.at(-1)?.run?.outcome && (
        <IconButton
          icon={Trash2}
          label="Delete these runs"
          onClick={() => openDialog({ type: "deleteRuns", filter })}
        />
      )}
    </div>
  );
}

function useAgents() {
  const { data = [] } = useQuery({
    queryKey: ["agents"],
    queryFn: () => execute({ type: "listAgents" }),
    meta: {
      revision: ({ overview }) => `${overview.totalRuns} ${overview.deletions}`,
      spacing: 1000,
    },
  });
  return data;
}

function distinct(values: string[]): Option[] {
  return [...new Set(values)].map((value) => [value, value]);
}

type ChoiceProps = {
  noun: string;
  options: Option[];
  value?: string | null;
  shorten?: (title: string) => string;
  onChange: (value: string | undefined) => void;
};

/** A native select is as wide as its longest option, so it lies unseen over the chosen one. */
function Choice({ noun, options, value, shorten = (it) => it, onChange }: ChoiceProps) {
  const chosen = value ? (options.find(([it]) => it === value) ?? [value, value]) : undefined;
  if (options.length === 0 && !chosen) return null;
  const all = chosen && !options.includes(chosen) ? [chosen, ...options] : options;
  return (
    <span className={chosen ? "filter chosen" : "filter"} title={chosen?.[1]}>
      <span className="cut" aria-hidden>
        {chosen ? shorten(chosen[1]) : `Any ${noun}`}
      </span>
      <select
        aria-label={`Filter by ${noun}`}
        value={value ?? ""}
        onChange={(event) => onChange(event.target.value || undefined)}
      >
        <option value="">Any {noun}</option>
        {all.map(([option, title]) => (
          <option key={option} value={option}>
            {clip(title, 120)}
          </option>
        ))}
      </select>
    </span>
  );
}
