// The bar over a JSON view: search, and fold or unfold everything.

import { ChevronDown, ChevronsDownUp, ChevronsUpDown, ChevronUp } from "lucide-react";
import { type KeyboardEvent, useEffect, useMemo } from "react";
import { verbatim } from "../components/fields";
import { IconButton } from "../components/IconButton";
import { formatCount } from "../text/text";
import { findRows, type Outline } from "./outline";
import type { Folding } from "./useFolding";

type Props = {
  label: string;
  outline: Outline;
  folding: Folding;
  words: string;
  pattern?: RegExp;
  onChange: (words: string) => void;
};

export function JsonSearch({ label, outline, folding, words, pattern, onChange }: Props) {
  const { chosen = -1, choose, isAnyFolded } = folding;
  const matches = useMemo(() => (pattern ? findRows(outline, pattern) : []), [outline, pattern]);
  useEffect(() => {
    if (matches[0] !== undefined) choose(matches[0]);
  }, [matches, choose]);

  function step(back: boolean) {
    const row = back
      ? (matches.findLast((match) => match < chosen) ?? matches.at(-1))
      : (matches.find((match) => match > chosen) ?? matches[0]);
    if (row !== undefined) choose(row);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    step(event.shiftKey);
  }

  return (
    <div className="row json-bar">
      <input
        {...verbatim}
        aria-label={`Search ${label}`}
        placeholder="Search"
        value={words}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <span className="hint figure" role="status">
        {pattern && describeMatches(matches.indexOf(chosen), matches.length)}
      </span>
      {matches.length > 1 && (
        <>
          <IconButton icon={ChevronUp} label="Previous match" onClick={() => step(true)} />
          <IconButton icon={ChevronDown} label="Next match" onClick={() => step(false)} />
        </>
      )}
      <IconButton
        icon={isAnyFolded ? ChevronsUpDown : ChevronsDownUp}
        label={isAnyFolded ? "Unfold all" : "Fold all"}
        onClick={() => folding.foldAll(!isAnyFolded)}
      />
    </div>
  );
}

function describeMatches(index: number, count: number): string {
  if (count === 0) return "No match";
  return index < 0
    ? `${formatCount(count)} found`
    : `${formatCount(index + 1)} of ${formatCount(count)}`;
}
