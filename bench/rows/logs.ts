// A server's log at its stored limit: opening, scrolling and searching it.

import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { frame, holds, longestGap, named, painted, watchGaps } from "../harness/probes.ts";
import type { Row } from "../harness/table.ts";
import { folderWith, Taskwatch } from "../harness/taskwatch.ts";

/** A server's lines are thinned to 100 a second, so these are written straight into the database. */
const FILL = `
  WITH RECURSIVE lines (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM lines WHERE n < 50000)
  INSERT INTO events (server, at, is_log, kind)
  SELECT id, unixepoch() * 1000, 1, json_object('type', 'log', 'line', json_object(
    'source', 'stderr', 'level', NULL, 'logger', NULL,
    'text', char(27) || '[32mbuilt' || char(27) || '[0m part ' || n || '. ' || hex(randomblob(n % 60 + 1))
  )) FROM lines, servers`;

export const logs: Row = async () => {
  const folder = await folderWith();
  const database = new DatabaseSync(join(folder, "taskwatch.db"));
  database.exec(FILL);
  database.close();
  const app = await Taskwatch.open(folder);
  await app.page.click("button", "load");
  const opened = await app.page.run(timeOpening);
  const gaps = await app.page.run(scrollAndSearch);
  return [
    { work: "A log of 50,000 lines, until its end is painted", unit: "ms", figure: opened.time },
    { work: "… the longest frame gap meanwhile", unit: "ms", figure: opened.gap },
    {
      work: "… while scrolling through it",
      unit: "ms",
      figure: gaps.scrolling,
      target: "≤ 100 ms",
    },
    { work: "… while searching it", unit: "ms", figure: gaps.searching, target: "≤ 100 ms" },
  ];
};

// The rest run in the page.

async function timeOpening() {
  const tab = await named("[role=tab]", "Log");
  watchGaps();
  const since = performance.now();
  tab.click();
  await painted(() => holds(".log", "part 50000."));
  return { time: performance.now() - since, gap: await longestGap() };
}

async function scrollAndSearch() {
  const log = await named(".log", "Log");
  watchGaps();
  for (let step = 0; step < 200; step += 1) {
    log.scrollTop -= step % 20 === 19 ? log.scrollHeight / 11 : 120;
    await frame();
  }
  const scrolling = await longestGap();

  (await named("input", "Filter the log")).focus();
  watchGaps();
  for (const letter of "part 12345.") {
    document.execCommand("insertText", false, letter);
    await frame();
  }
  await painted(() => holds(".log", "part 12345."));
  return { scrolling, searching: await longestGap() };
}
