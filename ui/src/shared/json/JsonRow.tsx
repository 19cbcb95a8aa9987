// One row of a JSON view.

import { ChevronDown, ChevronRight } from "lucide-react";
import { clip, counted } from "../text/text";
import { childrenOf, indentOf, type Outline, partnerOf, readRow } from "./outline";
import type { Folding } from "./useFolding";

/**
 * A key or value is cut to this many characters. The chosen row's value shows whole below the
 * rows.
 */
export const LONGEST = 600;

type Props = { id: string; outline: Outline; row: number; folding: Folding; pattern?: RegExp };

export function JsonRow({ id, outline, row, folding, pattern }: Props) {
  const { key, value, comma } = readRow(outline, row);
  const partner = partnerOf(outline, row);
  const style = { paddingLeft: `calc(20px + 2ch + min(${2 * indentOf(outline, row)}ch, 50%))` };
  if (partner < row) {
    return (
      <div className="json-row" style={style} aria-hidden>
        {value + comma}
      </div>
    );
  }
  const isFolded = folding.folded[row] === 1;
  const Chevron = isFolded ? ChevronRight : ChevronDown;
  return (
    // biome-ignore lint/a11y/useFocusableInteractive: the tree has the focus, and names its active row
    // biome-ignore lint/a11y/useKeyWithClickEvents: the tree takes the keys
    <div
      id={id}
      className="json-row"
      style={style}
      role="treeitem"
      aria-level={(outline.depths[row] ?? 0) + 1}
      aria-expanded={partner > row ? !isFolded : undefined}
      aria-selected={row === folding.chosen}
      // A drag that selects text ends in a click too.
      onClick={() => getSelection()?.type !== "Range" && folding.toggle(row)}
    >
      {partner > row && <Chevron />}
      {key && (
        <>
          <Marked text={key} pattern={pattern} />
          {": "}
        </>
      )}
      <Marked className={kindOf(value)} text={value} pattern={pattern} />
      {isFolded ? <Folded outline={outline} row={row} /> : comma}
    </div>
  );
}

function Folded({ outline, row }: { outline: Outline; row: number }) {
  const { value, comma } = readRow(outline, partnerOf(outline, row));
  const size = counted(childrenOf(outline, row).length, value === "]" ? "item" : "key");
  return (
    <>
      <span className="dim"> {size} </span>
      {value + comma}
    </>
  );
}

/** The start of `text`, or the part around its first match if that lies further on. */
function Marked(props: { className?: string; text: string; pattern?: RegExp }) {
  const { className, text, pattern } = props;
  const found = pattern?.exec(text);
  if (!found) return <bdi className={className}>{clip(text, LONGEST)}</bdi>;
  const before = text.slice(0, found.index);
  return (
    <bdi className={className}>
      {before.length > 30 ? `${before.charAt(0)}…${before.slice(-16)}` : before}
      <mark>{found[0]}</mark>
      {clip(text.slice(found.index + found[0].length), LONGEST)}
    </bdi>
  );
}

function kindOf(value: string): string | undefined {
  if (value.startsWith('"')) return "json-string";
  return /^[[{]/.test(value) ? undefined : "json-literal";
}
