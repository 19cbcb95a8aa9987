// How each tool fared in the period.

import { ArrowDown, ArrowUp } from "lucide-react";
import { memo, useState } from "react";
import type { Period, ToolStats } from "../../backend";
import { Tip } from "../../shared/components/Tip";
import { clip, formatCount, formatSize } from "../../shared/text/text";
import { formatMeasure } from "../../shared/text/time";
import { showRuns } from "../../state/navigation";
import { Part } from "./Part";
import { Trend } from "./Trend";

const FIRST_ROWS = 12;
const COLUMNS = [
  ["tool", "Tool", "Sort by name"],
  ["runs", "Runs", "All that were live in this time"],
  [
    "problems",
    "Went wrong",
    "Tool errors, and runs that failed, timed out, or were interrupted or lost",
  ],
  ["median", "Median", "Working time, without the waits for you"],
  ["p95", "95% within", "Working time, without the waits for you"],
  ["resultBytes", "Result size", "The median"],
] as const;

type Column = (typeof COLUMNS)[number][0];
type Order = { by: Column; isRising: boolean };

export const ToolTable = memo(({ tools, period }: { tools: ToolStats[]; period: Period }) => {
  const [order, setOrder] = useState<Order>({ by: "runs", isRising: false });
  const [showsAll, setShowsAll] = useState(false);
  if (tools.length === 0) return null;
  const rows = sorted(tools, order).slice(0, showsAll ? undefined : FIRST_ROWS);
  const more = {
    text: showsAll ? "Show fewer" : `Show all ${formatCount(tools.length)}`,
    show: () => setShowsAll(!showsAll),
  };
  const sortBy = (by: Column) =>
    setOrder({ by, isRising: by === order.by ? !order.isRising : by === "tool" });
  const [direction, Arrow] = order.isRising
    ? (["ascending", ArrowUp] as const)
    : (["descending", ArrowDown] as const);

  return (
    <Part title="Tools" more={tools.length > FIRST_ROWS && more}>
      <table className="tool-table">
        <thead>
          <tr>
            {COLUMNS.map(([column, title, meaning]) => (
              <th key={column} scope="col" aria-sort={column === order.by ? direction : undefined}>
                <Tip text={meaning}>
                  <button type="button" className="link" onClick={() => sortBy(column)}>
                    {column === order.by && <Arrow />}
                    {title}
                  </button>
                </Tip>
              </th>
            ))}
            <th scope="col">Latest runs</th>
          </tr>
        </thead>
        <tbody>
          {rows.map((tool) => (
            <ToolRow
              key={JSON.stringify([tool.serverId, tool.tool])}
              stats={tool}
              period={period}
            />
          ))}
        </tbody>
      </table>
    </Part>
  );
});

/** A tool without the figure is last either way. */
function sorted(tools: ToolStats[], { by, isRising }: Order): ToolStats[] {
  return tools.toSorted((one, other) => {
    const [a, b] = [one[by], other[by]];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const rising = by === "tool" ? String(a).localeCompare(String(b), "en") : Number(a) - Number(b);
    return isRising ? rising : -rising;
  });
}

function ToolRow({ stats, period }: { stats: ToolStats; period: Period }) {
  const { tool, server, runs, problems, median, p95, resultBytes } = stats;
  const filters = { server: stats.serverId, tool, period };
  const name = clip(tool ?? "Attached tasks", 200);
  const none = <span className="dim">–</span>;
  return (
    <tr>
      <th scope="row">
        <button type="button" className="link cut" onClick={() => showRuns(filters)}>
          <strong>{name}</strong> <span className="dim">{server}</span>
        </button>
      </th>
      <td>{formatCount(runs)}</td>
      <td className="bad">
        {problems === 0 ? (
          none
        ) : (
          <button
            type="button"
            className="link"
            aria-label={`${formatCount(problems)} of ${name} went wrong`}
            onClick={() => showRuns(filters, "wrong")}
          >
            {formatCount(problems)}
          </button>
        )}
      </td>
      <td>{median === null ? none : formatMeasure(median)}</td>
      <td>{p95 === null ? none : formatMeasure(p95)}</td>
      <td>{resultBytes === null ? none : formatSize(resultBytes)}</td>
      <td>
        <Trend runs={stats.latest} />
      </td>
    </tr>
  );
}
