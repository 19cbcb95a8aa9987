// The log of a run or of a server, read as it grows.

import { useQuery } from "@tanstack/react-query";
import { memo, useMemo, useState } from "react";
import type { EngineEvent } from "../../backend";
import { copy } from "../../state/clipboard";
import { Empty } from "../components/Empty";
import { ErrorNote } from "../components/ErrorNote";
import { verbatim } from "../components/fields";
import { Latest } from "../components/Latest";
import { Segmented } from "../components/Segmented";
import { clip } from "../text/text";
import { formatClock } from "../text/time";
import { type Tail, tailQuery } from "./tailQuery";
import "./log.css";

/** As many as the engine gives at once, with its note on those before. */
const MOST_KEPT = 10_001;
/** In a flood, every line that is drawn is laid out anew at each update. */
const FIRST_DRAWN = 100;

const LOWEST_LEVELS = [
  ["debug", "All"],
  ["info", "Info"],
  ["warning", "Warnings"],
  ["error", "Errors"],
] as const;
type Level = (typeof LOWEST_LEVELS)[number][0];

/** A line with any other tag, such as one from stderr, counts as info. */
const LEVELS = new Map<string, Level>([
  ["debug", "debug"],
  ["warning", "warning"],
  ["problem", "warning"],
  ["error", "error"],
  ["critical", "error"],
  ["alert", "error"],
  ["emergency", "error"],
]);
const RANKS = { debug: 0, info: 1, warning: 2, error: 3 };
const TONES = { debug: "dim", info: "dim", warning: "ask", error: "bad" };

export function useLog(log: Tail<EngineEvent>) {
  return useQuery(tailQuery(log, MOST_KEPT));
}

export function LogView({ log }: { log: ReturnType<typeof useLog> }) {
  if (!log.data) return <ErrorNote error={log.error} />;
  if (log.data.length === 0) {
    return <Empty title="Nothing logged">The server's log messages and stderr appear here.</Empty>;
  }
  return <Lines events={log.data} />;
}

const Lines = memo(function Lines({ events }: { events: EngineEvent[] }) {
  const [lowest, setLowest] = useState<Level>("debug");
  const [words, setWords] = useState("");
  const all = useMemo(() => events.map(describe), [events]);
  const sought = words.toLowerCase();
  const lines = all.filter(
    ({ level, text }) =>
      RANKS[level] >= RANKS[lowest] && (!sought || text.toLowerCase().includes(sought)),
  );
  const written = () =>
    lines.map(({ at, tag, text }) => `${new Date(at).toISOString()} ${tag} ${text}\n`).join("");

  return (
    <>
      <div className="row toolbar">
        <Segmented
          label="Lowest level shown"
          options={LOWEST_LEVELS}
          value={lowest}
          onChange={setLowest}
        />
        <input
          {...verbatim}
          aria-label="Filter the log"
          placeholder="Filter"
          value={words}
          onChange={(event) => setWords(event.target.value)}
        />
        <button type="button" className="plain" onClick={() => copy(written(), "log")}>
          Copy
        </button>
      </div>
      {lines.length === 0 && (
        <Empty title="No line matches">Choose All, or clear the filter.</Empty>
      )}
      <Latest className="log mono" items={lines} first={FIRST_DRAWN}>
        {({ seq, at, tag, level, text }) => (
          <li key={seq}>
            <time className="dim">{formatClock(at)}</time>
            <span className={`cut ${TONES[level]}`}>{clip(tag, 40)}</span>
            <span>{clip(text, 4000)}</span>
          </li>
        )}
      </Latest>
    </>
  );
});

function describe({ seq, at, kind }: EngineEvent) {
  const line = (tag: string, text: string) => ({
    seq,
    at,
    tag,
    text,
    level: LEVELS.get(tag) ?? "info",
  });
  if (kind.type !== "log") return line(kind.type, "message" in kind ? kind.message : "");
  const { level, source, logger, text } = kind.line;
  return line(level ?? source, logger ? `${logger}: ${text}` : text);
}
