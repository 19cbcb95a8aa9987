// A JSON document that folds and can be searched, of any size.

import { useQuery } from "@tanstack/react-query";
import { Copy } from "lucide-react";
import { memo, useDeferredValue, useEffect, useId, useMemo, useState } from "react";
import { copy } from "../../state/clipboard";
import { ErrorNote } from "../components/ErrorNote";
import { IconButton } from "../components/IconButton";
import { LongText } from "../components/LongText";
import { clip } from "../text/text";
import { inWorker, isLarge } from "./inWorker";
import { JsonRow, LONGEST } from "./JsonRow";
import { JsonSearch } from "./JsonSearch";
import { jsonAt, type Outline, outlineJson, pathTo, readRow, searchPattern } from "./outline";
import { useFolding } from "./useFolding";
import { useRowWindow } from "./useRowWindow";
import "./json.css";

/** Up to this many rows are all drawn, and wrap. */
const MOST_IN_FLOW = 150;
/** A document of at most this many rows is read at a glance, so it gets no search. */
const MOST_WITHOUT_SEARCH = 12;

/** `text` must be valid JSON. `label` goes into names, such as "Search the result". */
type Props = { text: string; label: string };

export const JsonView = memo(function JsonView({ text, label }: Props) {
  const small = useMemo(() => (isLarge(text) ? undefined : outlineJson(text)), [text]);
  if (!small) return <LargeJson key={text} text={text} label={label} />;
  return <Tree key={text} outline={small} label={label} />;
});

function LargeJson({ text, label }: Props) {
  // Its own id stands for the text, which would be copied whole into a key.
  const id = useId();
  const { data, error } = useQuery({
    queryKey: ["outline", id],
    queryFn: () => inWorker<Outline>(new Worker(new URL("./worker.ts", import.meta.url)), text),
  });
  if (error) return <ErrorNote error={error} />;
  return data ? <Tree outline={data} label={label} /> : <p className="dim">Reading {label}…</p>;
}

function Tree({ outline, label }: { outline: Outline; label: string }) {
  const id = useId();
  const folding = useFolding(outline);
  const { rows, chosen } = folding;
  const [words, setWords] = useState("");
  const sought = useDeferredValue(words);
  const pattern = useMemo(() => (sought ? searchPattern(sought) : undefined), [sought]);

  const size = outline.depths.length;
  const scrolls = size > MOST_IN_FLOW;
  const { scroller, first, last, height, range, onScroll, reveal } = useRowWindow(rows.length);
  const drawn = [...(scrolls ? rows.subarray(first, last) : rows)];
  useEffect(() => {
    if (chosen === undefined) return;
    if (scrolls) reveal(rows.indexOf(chosen));
    else document.getElementById(id + chosen)?.scrollIntoView({ block: "nearest" });
  }, [id, chosen, rows, scrolls, reveal]);

  return (
    <div className="json">
      {(size > MOST_WITHOUT_SEARCH || outline.text.length > LONGEST) && (
        <JsonSearch {...{ label, outline, folding, words, pattern }} onChange={setWords} />
      )}
      <div
        ref={scroller}
        className={scrolls ? "json-rows json-scrolls mono" : "json-rows mono"}
        style={scrolls ? { height } : undefined}
        role="tree"
        aria-label={`JSON of ${label}`}
        aria-activedescendant={drawn.includes(chosen ?? -1) ? id + chosen : undefined}
        tabIndex={0}
        onKeyDown={folding.onKeyDown}
        onScroll={onScroll}
      >
        <div>
          {drawn.map((row) => (
            <JsonRow key={row} id={id + row} {...{ outline, row, folding, pattern }} />
          ))}
        </div>
        {scrolls && <div style={{ height: range }} />}
      </div>
      {chosen !== undefined && <Chosen key={chosen} outline={outline} row={chosen} />}
    </div>
  );
}

/** Where the chosen value is, and all of a string that its row cannot show well. */
const Chosen = memo(function Chosen({ outline, row }: { outline: Outline; row: number }) {
  const { value } = readRow(outline, row);
  const text: string | undefined = value.startsWith('"') ? JSON.parse(value) : undefined;
  return (
    <div className="json-chosen">
      <div className="row">
        <code className="grow cut dim">{clip(pathTo(outline, row), 300)}</code>
        <IconButton
          icon={Copy}
          label="Copy the value"
          onClick={() => copy(text ?? jsonAt(outline, row), "value")}
        />
      </div>
      {(value.length > 40 || value.includes("\\")) && <LongText text={text ?? value} mono />}
    </div>
  );
});
