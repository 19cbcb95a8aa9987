// The difference between two texts, line by line.

import type { DiffKind, DiffLine } from "../../backend";
import { escapeUnseen } from "../text/unseen";
import { LongText } from "./LongText";
import "./diff.css";

const SIGNS: Record<DiffKind, string> = { same: " ", removed: "-", added: "+", gap: "…" };

export function Diff({ lines }: { lines: DiffLine[] }) {
  return (
    <div className="diff">
      {runsOf(lines).map(({ start, kind, texts }) => (
        <div key={start} className={`diff-${kind}`}>
          <LongText text={texts.join("\n")} mono />
        </div>
      ))}
    </div>
  );
}

/** Neighbours of one kind share an element, so that a long change is cheap to draw. */
function runsOf(lines: DiffLine[]) {
  const runs: { start: number; kind: DiffKind; texts: string[] }[] = [];
  for (const [start, { kind, text }] of lines.entries()) {
    const signed = `${SIGNS[kind]} ${escapeUnseen(text.replaceAll("\t", "  "))}`;
    const last = runs.at(-1);
    if (last?.kind === kind) last.texts.push(signed);
    else runs.push({ start, kind, texts: [signed] });
  }
  return runs;
}
