// Searching and scrolling a long history. The baseline is the engine's part: the query alone.

import type { RunFilter } from "../../ui/src/backend/bindings.ts";
import { ANY_RUN } from "../../ui/src/shared/runs/filter.ts";
import { folderWithHistory, RARE_WORD } from "../harness/history.ts";
import { holds, longestGap, named, painted, watchGaps } from "../harness/probes.ts";
import { scoped } from "../harness/processes.ts";
import { median, percentile, repeat } from "../harness/samples.ts";
import type { Line, Row } from "../harness/table.ts";
import { Taskwatch } from "../harness/taskwatch.ts";

const PAGE = 100;
const SCROLLED_PAGES = 100;
const TARGET = "≤ 50 ms";
/** With how many runs each must fill the first page. The missing word's parts are all common. */
const SEARCHES = [
  ["a common word", "error", PAGE],
  ["a word in one old run", RARE_WORD, 1],
  ["a word with no match", "deployingration", 0],
  ["two letters", "ca", PAGE],
  ["two letters with no match", "zq", 0],
] as const;

const ALL: RunFilter = { ...ANY_RUN, limit: PAGE };

export const history: Row = async () => [
  ...(await scoped(() => browse(100_000))),
  ...(await scoped(() => browse(1_000_000))),
];

async function browse(runs: number): Promise<Line[]> {
  const { page } = await Taskwatch.open(await folderWithHistory(runs));
  const newest = (await page.run(timeQuery, ALL)).ids;
  const lines: Line[] = [];
  for (const [name, search, found] of SEARCHES) {
    const samples = await repeat(5, async () => {
      const { ids, time } = await page.run(timeQuery, { ...ALL, search });
      if (ids.length !== found) throw new Error(`"${search}" finds ${ids.length} runs.`);
      const shown = await page.run(timeSearch, search, ids);
      await page.run(timeSearch, "", newest);
      return { query: time, shown };
    });
    lines.push({
      work: `${lines.length ? "…" : `Search in ${runs.toLocaleString("en")} runs:`} ${name}`,
      unit: "ms",
      figure: median(samples.map((it) => it.shown)),
      baseline: ["The query alone", median(samples.map((it) => it.query))],
      target: TARGET,
    });
  }

  await page.run(watchGaps);
  const pages = await repeat(SCROLLED_PAGES, () => page.run(timeNextPage));
  const gap = await page.run(longestGap);
  const [old = null] = (await page.run(timeQuery, { ...ALL, search: RARE_WORD })).ids;
  const deep = await repeat(5, () => page.run(timeQuery, { ...ALL, before: old }));
  return lines.concat(
    {
      work: `… the next page, scrolling through ${SCROLLED_PAGES}, 95th percentile`,
      unit: "ms",
      figure: percentile(0.95, pages),
      baseline: ["The query alone, at the far end", median(deep.map((it) => it.time))],
      target: TARGET,
    },
    { work: "… the longest frame gap while scrolling", unit: "ms", figure: gap },
  );
}

// The rest run in the page.

async function timeQuery(filter: RunFilter) {
  const since = performance.now();
  const reply = await __TAURI_INTERNALS__.invoke("execute", {
    command: { type: "listRuns", filter },
  });
  const ids = reply.type === "listRuns" ? reply.value.map((run) => run.id) : [];
  return { ids, time: performance.now() - since };
}

/** From pasting the text until the rows that it should find are painted. */
async function timeSearch(text: string, ids: string[]): Promise<number> {
  const field = await named("input", "Search runs");
  const since = performance.now();
  // React overrides the field's own setter, and would take this for no change.
  Reflect.set(HTMLInputElement.prototype, "value", text, field);
  field.dispatchEvent(new Event("input", { bubbles: true }));
  await painted(() => {
    const rows = [...document.querySelectorAll(".run-row")];
    if (ids.length === 0) return holds(".runs", "No runs match");
    return rows.length > 0 && rows.every((row, index) => row.id === `run-${ids[index]}`);
  });
  return performance.now() - since;
}

/** From scrolling to the end until the list has grown. */
async function timeNextPage(): Promise<number> {
  const list = await named(".run-list", "Runs");
  const [since, height] = [performance.now(), list.scrollHeight];
  list.scrollTop = height;
  await painted(() => list.scrollHeight > height);
  return performance.now() - since;
}
