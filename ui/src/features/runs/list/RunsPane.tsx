// The middle pane: search, New run, filters, what was resumed, and the runs of the current view.

import { CirclePause, X } from "lucide-react";
import { type KeyboardEvent, memo, useMemo } from "react";
import { Empty } from "../../../shared/components/Empty";
import { ErrorNote } from "../../../shared/components/ErrorNote";
import { verbatim } from "../../../shared/components/fields";
import { IconButton } from "../../../shared/components/IconButton";
import { ResumedLine } from "../../../shared/runs/ResumedLine";
import { formatCount } from "../../../shared/text/text";
import { useEngine } from "../../../state/engine";
import { narrow, openNewRun, useNavigation, type View } from "../../../state/navigation";
import { showInput } from "../../../state/questions";
import { markSeen, useUnseen } from "../../../state/unseen";
import { FilterBar } from "./FilterBar";
import { isNarrowed, toRunFilter } from "./filter";
import { RunList } from "./RunList";
import { useRows } from "./useRows";
import "./runs.css";

type Advice = [title: string, advice: string];

const NO_RUNS: Advice = ["No runs yet", "Call a tool with New run."];
const WHEN_EMPTY: Partial<Record<View["type"], Advice>> = {
  needsYou: ["Nothing needs you", "A run that asks a question or needs a sign-in waits here."],
  active: ["Nothing is running", "Call a tool with New run."],
  wrong: [
    "Nothing went wrong",
    "Tool errors are listed here, and runs that failed, timed out, or were interrupted or lost.",
  ],
  server: ["No runs on this server yet", "Choose one of its tools to call it."],
};
const NO_MATCH: Advice = [
  "No runs match",
  "Search looks in tool and server names, arguments and results. Try fewer words or filters.",
];

export const RunsPane = memo(() => {
  const view = useNavigation((state) => state.view);
  const filters = useNavigation((state) => state.filters);
  const filter = useMemo(() => toRunFilter(view, filters), [view, filters]);
  const { rows, loaded, error, showOlder } = useRows(filter);
  const [title, advice] = isNarrowed(filters) ? NO_MATCH : (WHEN_EMPTY[view.type] ?? NO_RUNS);

  return (
    <section className="runs" aria-label="Runs">
      <header className="row">
        <Search value={filters.search ?? ""} onChange={(search) => narrow({ search })} />
        <button type="button" className="primary" onClick={openNewRun}>
          New run
        </button>
      </header>
      <FilterBar filter={filter} rows={rows} />
      <ResumedLine />
      <UnownedInputs />
      {view.type === "wrong" && rows.length > 0 && <UnseenLine />}
      <ErrorNote error={error} />
      {rows.length > 0 ? (
        <RunList filter={filter} rows={rows} onNearEnd={showOlder} />
      ) : (
        loaded && <Empty title={title}>{advice}</Empty>
      )}
    </section>
  );
});

function Search({ value, onChange }: { value: string; onChange: (value: string) => void }) {
  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Escape") onChange("");
    if (event.key === "Enter" || event.key === "ArrowDown") {
      event.preventDefault();
      document.querySelector<HTMLElement>(".run-list")?.focus();
    }
  }

  return (
    <div className="search grow">
      <input
        {...verbatim}
        aria-label="Search runs"
        aria-keyshortcuts="/"
        placeholder="Search runs"
        value={value}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={onKeyDown}
      />
      {value ? (
        <IconButton icon={X} label="Clear search" onClick={() => onChange("")} />
      ) : (
        <kbd>/</kbd>
      )}
    </div>
  );
}

function UnseenLine() {
  const { count } = useUnseen();
  // It stays when the last is seen, so that no row moves from under the pointer.
  return (
    <div className="line row">
      <span className="grow" role="status">
        {count > 0
          ? `${formatCount(count)} new since you last looked`
          : "Nothing new since you last looked"}
      </span>
      {count > 0 && (
        <button type="button" className="link" onClick={() => markSeen(null)}>
          Mark all as seen
        </button>
      )}
    </div>
  );
}

/** Questions that belong to no run have no row, so they stand above the list. */
function UnownedInputs() {
  const inputs = useEngine((engine) => engine.inputs);
  return inputs
    .filter((input) => input.run === null)
    .map((input) => (
      <div key={input.id} className="line row">
        <CirclePause className="ask" />
        <span className="grow cut ask">
          {input.server}: {input.headline}
        </span>
        <button type="button" className="link" onClick={() => showInput(input.id)}>
          Review
        </button>
      </div>
    ));
}
