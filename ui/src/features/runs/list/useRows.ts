// The rows of a filter: live runs from the feed, and history read a page at a time.

import { useEffect, useMemo, useState } from "react";
import type { RunSummary } from "../../../backend";
import { useEngine } from "../../../state/engine";
import { forgetRuns } from "../../../state/engineState";
import { type ListFilter, matches } from "./filter";
import { endedRuns } from "./history";
import { historyRows, liveRows, type Row } from "./rows";
import { usePages } from "./usePages";

/** `filter` must be memoized. */
export function useRows(filter: ListFilter) {
  const listed = useEngine((engine) => engine.listed);
  const settled = useEngine((engine) => engine.settled);
  const { pages, loaded, error, showOlder } = usePages(filter);

  const replaced = pages?.[0]?.replaces;
  useEffect(() => {
    if (replaced?.size) useEngine.setState((engine) => forgetRuns(engine, replaced));
  }, [replaced]);

  const rows = useMemo(() => {
    const found =
      filter.search === null
        ? undefined
        : new Set(pages?.flatMap((page) => [...page.live, ...page.ended]).map((run) => run.id));
    const isListed = (run: RunSummary) => matches(run, filter) && (found?.has(run.id) ?? true);
    // An ended run is live once more when it is followed again.
    const ended = endedRuns(pages ?? [], settled).filter((run) => !listed.has(run.id));
    return [
      ...liveRows([...listed.values()].filter(isListed)),
      ...historyRows(ended.filter(isListed), Date.now()),
    ];
  }, [pages, listed, settled, filter]);

  // The last rows stay until a search is answered, so that the list does not blink at each key.
  const [shown, setShown] = useState<Row[]>(rows);
  const isSearching = filter.search !== null && !loaded && !error;
  if (!isSearching && shown !== rows) setShown(rows);

  return { rows: isSearching ? shown : rows, loaded, error, showOlder };
}
