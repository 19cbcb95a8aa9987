// The Timeline tab.

import { Dot, type LucideIcon, RotateCcw, TriangleAlert } from "lucide-react";
import { memo, useMemo, useState } from "react";
import type { EngineEvent, RunSummary } from "../../../backend";
import { Empty } from "../../../shared/components/Empty";
import { Latest } from "../../../shared/components/Latest";
import { LongText } from "../../../shared/components/LongText";
import { Tip } from "../../../shared/components/Tip";
import { STATE_ICONS } from "../../../shared/runs/StateIcon";
import { clip, counted } from "../../../shared/text/text";
import { formatClock, formatFinalSpan, formatMoment } from "../../../shared/text/time";
import { deriveTimeline, type Entry, type Mark } from "./timeline";

const ICONS: Record<Mark, LucideIcon> = {
  ...STATE_ICONS,
  step: Dot,
  resumed: RotateCcw,
  problem: TriangleAlert,
};

/** Each part of an entry is cut to this many characters until the person asks for all of it. */
const LONGEST = 400;

type Props = { run: RunSummary; events: EngineEvent[]; args?: string };

export const TimelineView = memo(function TimelineView({ run, events, args }: Props) {
  const entries = useMemo(() => deriveTimeline(events, run, args), [events, run, args]);
  if (entries.length === 0) {
    return <Empty title="Nothing yet">The call goes out once the server is ready.</Empty>;
  }
  return (
    <Latest className="timeline" items={entries}>
      {(entry) => <TimelineEntry key={entry.key} entry={entry} />}
    </Latest>
  );
});

function TimelineEntry({ entry }: { entry: Entry }) {
  const { at, mark, tone, text, note, code, updates, waited } = entry;
  const [whole, setWhole] = useState(false);
  const show = (part: string) => (whole ? <LongText text={part} /> : clip(part, LONGEST));
  const Icon = ICONS[mark];
  return (
    <li>
      <Tip text={formatMoment(at)}>
        <time className="hint">{formatClock(at)}</time>
      </Tip>
      <Icon className={tone} />
      <div>
        {text.length > LONGEST ? show(text) : text}
        {updates > 1 && <span className="dim"> · {counted(updates, "update")}</span>}
        {note && <div className="hint">{show(note)}</div>}
        {code && <div className="mono dim">{show(code)}</div>}
        {[text, note, code].some((part) => part && part.length > LONGEST) && (
          <div>
            <button type="button" className="link" onClick={() => setWhole(!whole)}>
              {whole ? "Show less" : "Show all"}
            </button>
          </div>
        )}
      </div>
      {waited !== undefined && <span className="hint figure">after {formatFinalSpan(waited)}</span>}
    </li>
  );
}
