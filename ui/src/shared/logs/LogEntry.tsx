// One entry of a log, in its terminal colours.

import Anser from "anser";
import { type CSSProperties, memo } from "react";
import { clip } from "../text/text";
import { formatClock } from "../text/time";
import type { Entry } from "./tracebacks";

const TONES = { debug: "dim", info: "dim", warning: "ask", error: "bad" };
const LONGEST = 20_000;
const MOST_FIELDS = 50;
/** With more changes of colour than this, the text is drawn plain. */
const MOST_PIECES = 1000;

export const LogEntry = memo(function LogEntry(props: { entry: Entry; marksShared: boolean }) {
  const { at, tag, level, shared, fields, isTraceback } = props.entry;
  return (
    <>
      <time className="dim">{formatClock(at)}</time>
      <span className={`cut ${TONES[level]}`}>{clip(tag, 40)}</span>
      <span className={isTraceback ? "traceback" : undefined}>
        {props.marksShared && shared && <span className="log-owner">server</span>}
        <Coloured entry={props.entry} />
        {fields.slice(0, MOST_FIELDS).map(([name, value], index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a line never changes
          <span key={index}>
            {" "}
            <span className="dim">{name}=</span>
            {value}
          </span>
        ))}
      </span>
    </>
  );
});

function Coloured({ entry: { text, plain } }: { entry: Entry }) {
  // The end of a traceback says most.
  if (plain.length > LONGEST) return `…${plain.slice(-LONGEST)}`;
  const pieces = text === plain ? [] : Anser.ansiToJson(text, { remove_empty: true });
  if (pieces.length === 0 || pieces.length > MOST_PIECES) return plain;
  return pieces.map(({ content, fg, decorations }, index) => (
    <span
      // biome-ignore lint/suspicious/noArrayIndexKey: a line never changes
      key={index}
      className={[fg ? "ansi" : "", ...decorations.map((it) => `ansi-${it}`)].join(" ")}
      style={fg ? ({ "--ansi": `rgb(${fg})` } as CSSProperties) : undefined}
    >
      {content}
    </span>
  ));
}
