// Long histories. The product writes a thousand varied runs, and their rows are copied under new
// ids and times. Each database is kept in the build folder until its sources change.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setImmediate } from "node:timers/promises";
import { prose } from "../load/prose.ts";
import { newFolder } from "./desktop.ts";
import { scoped, until } from "./processes.ts";
import { BUILD, folderWith, Taskwatch } from "./taskwatch.ts";

const ORIGINALS = 1000;
/** In milliseconds, so that seven days hold 100,000 runs. */
const SPACING = 6048;
const FIRST_BATCH = "batch1000";
/** It is in one run alone, which is among the oldest. */
export const RARE_WORD = "batch1001-0042";

const TABLES = ["runs", "measures", "documents", "run_text", "results", "events", "frames"];
/** For the overview: 10 lanes and 40 tools. One run in 50 goes wrong, and one in 100 takes an hour. */
const VARIED = `
  DELETE FROM series;
  INSERT INTO series SELECT number, 'server-' || (number % 10), 'tool-' || number, 'agent', '/srv', 'server-' || (number % 10)
    FROM runs WHERE number <= 40;
  UPDATE measures SET series = 1 + number * 7 % 997 % 40, went_wrong = number % 50 = 0,
    created_at = created_at - iif(number % 100 = 1, 3600000, 0), worked = 100 + number * number % 900;
  UPDATE runs SET tool_error = 1, record = json_set(record, '$.stage.toolError', json('true'))
    WHERE number % 50 = 0;`;

const STORE = "../../src-tauri/engine/src/store";
const MIGRATIONS = readdirSync(new URL(`${STORE}/migrations`, import.meta.url));
const SOURCES = ["history.ts", "../load/prose.ts", `${STORE}/searchable.rs`].concat(
  MIGRATIONS.filter((name) => name.endsWith(".sql")).map((name) => `${STORE}/migrations/${name}`),
);

/** A data folder whose history has this many runs, a multiple of a thousand. */
export async function folderWithHistory(runs: number): Promise<string> {
  const hash = createHash("sha256");
  for (const source of SOURCES) hash.update(readFileSync(new URL(source, import.meta.url)));
  const kept = join(BUILD, "bench", `${runs}-runs`);
  const [file, stamp] = [join(kept, "taskwatch.db"), join(kept, hash.digest("hex"))];
  if (!existsSync(stamp)) {
    console.error(`Writing a history of ${runs.toLocaleString("en")} runs to ${kept}.`);
    rmSync(kept, { recursive: true, force: true });
    mkdirSync(kept, { recursive: true });
    await writeOriginals(file);
    await multiply(file, runs / ORIGINALS);
    await writeFile(stamp, "");
  }
  const folder = newFolder();
  symlinkSync(file, join(folder, "taskwatch.db"));
  return folder;
}

async function writeOriginals(file: string) {
  const folder = await folderWith();
  await scoped(async () => {
    const app = await Taskwatch.open(folder);
    const argumentsOf = (seed: number) => ({
      job: `${FIRST_BATCH}-${String(seed).padStart(4, "0")}`,
      subject: prose(ORIGINALS + seed, 3 + (seed % 8)),
      seed,
    });
    await app.startRuns("report", [...Array(ORIGINALS).keys()].map(argumentsOf));
    await until("the runs", () => app.count("runs WHERE state = 'completed'") === ORIGINALS, 200);
  });
  const database = new DatabaseSync(join(folder, "taskwatch.db"));
  database.prepare("VACUUM INTO ?").run(file);
  database.close();
}

async function multiply(file: string, copies: number) {
  const database = new DatabaseSync(file);
  database.exec("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -500000");

  // The originals move into the past, so that the last copy ends today.
  const first = Date.now() - copies * ORIGINALS * SPACING;
  database.exec(`
    CREATE TEMP TABLE shifts AS
      SELECT id AS run, ${first} + number * ${SPACING} - (record ->> 'createdAt') AS span FROM runs;
    UPDATE runs SET ended_at = ended_at + span, record = ${shifted("record", "span")}
      FROM shifts WHERE id = run;
    UPDATE measures SET ended_at = ended_at + span, created_at = created_at + span
      FROM (SELECT number AS shifted, span FROM runs JOIN shifts ON id = run) WHERE number = shifted;
    ${VARIED}
    UPDATE events SET at = at + span FROM shifts WHERE events.run = shifts.run;
    UPDATE frames SET at = at + span FROM shifts WHERE frames.run = shifts.run;
    CREATE TEMP TABLE original_runs AS SELECT * FROM runs ORDER BY number;
    CREATE TEMP TABLE original_measures AS SELECT * FROM measures;
    CREATE TEMP TABLE original_documents AS SELECT * FROM documents ORDER BY rowid;
    CREATE TEMP TABLE original_run_text AS SELECT rowid, * FROM run_text ORDER BY rowid;
    CREATE TEMP TABLE original_results AS SELECT * FROM results;
    CREATE TEMP TABLE original_events AS SELECT * FROM events WHERE run IS NOT NULL ORDER BY seq;
    CREATE TEMP TABLE original_frames AS SELECT * FROM frames ORDER BY seq;`);

  for (let copy = 1; copy < copies; copy += 1) {
    for (const table of TABLES) {
      const columns = database.prepare(`PRAGMA table_info(original_${table})`).all();
      const names = columns.map((column) => String(column.name));
      const values = names.map((name) => copied(name, copy));
      database.exec(`INSERT INTO ${table} (${names}) SELECT ${values} FROM original_${table}`);
    }
    // Lets Ctrl-C through.
    await setImmediate();
  }
  database.close();
}

/** The SQL for a column's value in a copy. */
function copied(column: string, copy: number): string {
  const span = String(copy * ORIGINALS * SPACING);
  // Real ids are random, so a copy's must not sort beside its original.
  const scramble = (of: string) => `(unicode(${of}) * 65599 + unicode(substr(${of}, 2))) * ${copy}`;
  const id = (of: string) =>
    `printf('%04x%04x', ${scramble(of)} % 65521, ${copy}) || substr(${of}, 9)`;
  const renamed = `replace(${column}, '${FIRST_BATCH}', 'batch${1000 + copy}')`;
  const values: Record<string, string> = {
    number: `number + ${copy * ORIGINALS}`,
    rowid: `rowid + ${copy * ORIGINALS}`,
    seq: "NULL",
    id: id("id"),
    run: id("run"),
    at: `at + ${span}`,
    ended_at: `ended_at + ${span}`,
    created_at: `created_at + ${span}`,
    record: `json_set(${shifted(renamed, span)}, '$.id', ${id("id")})`,
    body: renamed,
    text: renamed,
  };
  return values[column] ?? column;
}

function shifted(record: string, span: string): string {
  const times = ["'$.createdAt'", "'$.lastHeardAt'", "'$.stage.at'"];
  return `json_set(${record}, ${times.map((time) => `${time}, (record ->> ${time}) + ${span}`)})`;
}
