// The log of a run or of a server, read as it grows.

import { useQuery } from "@tanstack/react-query";
import { ArrowDown } from "lucide-react";
import { memo, useDeferredValue, useMemo, useState } from "react";
import type { EngineEvent, Seq } from "../../backend";
import { copy } from "../../state/clipboard";
import { Empty } from "../components/Empty";
import { ErrorNote } from "../components/ErrorNote";
import { Tick, verbatim } from "../components/fields";
import { Segmented } from "../components/Segmented";
import { counted, formatCount } from "../text/text";
import { catchUp } from "./catchUp";
import { EntryList } from "./EntryList";
import { type Level, lineOf, withFields } from "./lines";
import { type Tail, tailQuery } from "./tailQuery";
import { type Entry, joinTracebacks } from "./tracebacks";
import "./log.css";

/** All that is stored of a run and its server, with the notes on what came before. */
const MOST_KEPT = 60_002;

const LOWEST_LEVELS = [
  ["debug", "All"],
  ["info", "Info"],
  ["warning", "Warnings"],
  ["error", "Errors"],
] as const;
const RANKS = { debug: 0, info: 1, warning: 2, error: 3 };

/** `readAfter` gives one page. */
export function useLog(log: Tail<EngineEvent>) {
  async function readPage(after: Seq | null) {
    const page = await log.readAfter(after);
    // Reading the lines a page at a time leaves frames between them.
    page.forEach(lineOf);
    return page;
  }
  const readAfter = (known: Seq | null) =>
    catchUp([], (after) => readPage(after ?? known), Date.now());
  return useQuery(tailQuery({ ...log, readAfter }, MOST_KEPT));
}

/** `ofRun` is absent for a server's log. A run that went wrong may have its cause on stderr. */
type Props = { ofRun?: { wentWrong: boolean } };

export function LogView({ log, ofRun }: Props & { log: ReturnType<typeof useLog> }) {
  if (!log.data) return <ErrorNote error={log.error} />;
  if (log.data.length === 0) {
    return <Empty title="Nothing logged">The server's log messages and stderr appear here.</Empty>;
  }
  return <Log events={log.data} isOfRun={ofRun !== undefined} wentWrong={ofRun?.wentWrong} />;
}

type LogProps = { events: EngineEvent[]; isOfRun: boolean; wentWrong?: boolean };

const Log = memo(function Log({ events, isOfRun, wentWrong }: LogProps) {
  const [lowest, setLowest] = useState<Level>("debug");
  const [words, setWords] = useState("");
  const [wraps, setWraps] = useState(true);
  const [wantsShared, setWantsShared] = useState<boolean>();
  // While the person reads further up, the log stands still, even if its oldest lines are dropped.
  const [held, setHeld] = useState<EngineEvent[]>();
  const shown = held ?? events;
  const showsShared = !isOfRun || (wantsShared ?? wentWrong ?? false);

  const all = useMemo(() => joinTracebacks(shown.map(lineOf)), [shown]);
  const sought = useDeferredValue(words.toLowerCase());
  const entries = useMemo(
    () =>
      all.filter(
        (it) =>
          (showsShared || !it.shared) &&
          RANKS[it.level] >= RANKS[lowest] &&
          it.sought.includes(sought),
      ),
    [all, showsShared, lowest, sought],
  );
  const shared = isOfRun ? all.filter((it) => it.shared).length : 0;
  const lastShown = shown.at(-1)?.seq ?? 0;
  const newer = events.length - 1 - events.findLastIndex((it) => it.seq <= lastShown);
  const narrowing =
    <Value,>(set: (value: Value) => void) =>
    (value: Value) => {
      set(value);
      setHeld(undefined);
    };

  return (
    <>
      <div className="row toolbar">
        <Segmented
          label="Lowest level shown"
          options={LOWEST_LEVELS}
          value={lowest}
          onChange={narrowing(setLowest)}
        />
        <input
          {...verbatim}
          aria-label="Filter the log"
          placeholder="Filter"
          value={words}
          onChange={(event) => narrowing(setWords)(event.target.value)}
        />
        <button type="button" className="plain" onClick={() => copy(asText(entries), "log")}>
          Copy
        </button>
      </div>
      <div className="row log-options">
        <Tick label="Wrap lines" value={wraps} onChange={setWraps} />
        {shared > 0 && (
          <Tick
            label={`With the whole server's lines (${formatCount(shared)})`}
            value={showsShared}
            onChange={narrowing(setWantsShared)}
          />
        )}
      </div>
      {entries.length > 0 ? (
        <div className="log-frame">
          <EntryList
            entries={entries}
            wraps={wraps}
            marksShared={isOfRun}
            follows={!held}
            onFollow={(follows) => setHeld(follows ? undefined : shown)}
          />
          {held && (
            <button type="button" className="row log-follow" onClick={() => setHeld(undefined)}>
              <ArrowDown /> Follow{newer > 0 && ` ${counted(newer, "new line")}`}
            </button>
          )}
        </div>
      ) : shared === all.length && !showsShared ? (
        <Empty title="This run logged nothing">
          What its server wrote meanwhile, such as stderr, may come from any of its runs.
        </Empty>
      ) : (
        <Empty title="No line matches">Choose All, or clear the filter.</Empty>
      )}
    </>
  );
});

function asText(entries: Entry[]): string {
  return entries
    .map((it) => `${new Date(it.at).toISOString()} ${it.tag} ${withFields(it)}\n`)
    .join("");
}
