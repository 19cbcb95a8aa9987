// Narrows the list by state, server and agent, and offers to delete what it then shows.

import { useQuery } from "@tanstack/react-query";
import { FilterX, Trash2, X } from "lucide-react";
import { memo, useMemo } from "react";
import { execute, type RunFilter } from "../../../backend";
import { IconButton } from "../../../shared/components/IconButton";
import { Select, type SelectOption } from "../../../shared/components/Select";
import { folderName } from "../../../shared/runs/words";
import { clip } from "../../../shared/text/text";
import { formatPeriod } from "../../../shared/text/time";
import { useEngine } from "../../../state/engine";
import { clearFilters, narrow, openDialog, useNavigation } from "../../../state/navigation";
import { isLiveView, isNarrowed } from "./filter";
import type { Row } from "./rows";
import { StateFilter } from "./StateFilter";

const MOST_TRACES = 20;

type Option = SelectOption<string>;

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
          <StateFilter chosen={filters.states ?? []} onlyProblems={view.type === "wrong"} />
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
          onChange={(client) => narrow({ client, byPerson: undefined })}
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
        {filters.tool && (
          <Chip text={clip(filters.tool, 100)} onRemove={() => narrow({ tool: undefined })} />
        )}
        {filters.byPerson && (
          <Chip text="Started by you" onRemove={() => narrow({ byPerson: undefined })} />
        )}
        {filters.period && (
          <Chip
            text={formatPeriod(filters.period, Date.now())}
            onRemove={() => narrow({ period: undefined })}
          />
        )}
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

/** The bar is drawn again with the rows, and a select with the same options need not follow. */
const Choice = memo(FilterSelect, (before, now) => JSON.stringify(before) === JSON.stringify(now));

function FilterSelect({ noun, options, value, shorten = (it) => it, onChange }: ChoiceProps) {
  const chosen = value ? (options.find(([it]) => it === value) ?? [value, value]) : undefined;
  if (options.length === 0 && !chosen) return null;
  const all = chosen && !options.includes(chosen) ? [chosen, ...options] : options;
  return (
    <Select
      className={chosen ? "filter chosen" : "filter"}
      aria-label={`Filter by ${noun}`}
      options={[["", `Any ${noun}`], ...all]}
      shown={chosen && shorten(chosen[1])}
      value={value ?? ""}
      onChange={(option) => onChange(option || undefined)}
    />
  );
}

/** A filter that the overview has set, and that can only be taken off here. */
function Chip({ text, onRemove }: { text: string; onRemove: () => void }) {
  return (
    <button
      type="button"
      className="filter chosen chip row"
      aria-label={`Remove the filter ${text}`}
      onClick={onRemove}
    >
      <span className="cut">{text}</span>
      <X />
    </button>
  );
}
