//! The search index. All of it follows from the runs, so one that is damaged is built again.

use rusqlite::{Connection, OptionalExtension, Result, params};

use super::damage::{Damage, is_damage};
use super::searchable::{self, SearchText};
use super::sql::Sql;
use super::{Reader, runs};
use crate::model::Run;

/// In `host.unindexed`, this says that the index must not be touched until it has been replaced.
const DAMAGED: i64 = i64::MAX;
const RUNS_PER_STEP: u32 = 100;
const PAGES_PER_STEP: i32 = 200;

const MERGE: &str = "INSERT INTO run_text (run_text, rank) VALUES ('merge', ?)";
const CREATE: &str = "
    CREATE VIRTUAL TABLE run_text USING fts5 (text, tokenize = 'trigram case_sensitive 1');
    CREATE VIRTUAL TABLE run_trigrams USING fts5vocab (run_text, instance);";

fn unindexed(connection: &Connection) -> Result<i64> {
    connection.value("SELECT unindexed FROM host", [])
}

pub fn is_complete(connection: &Connection) -> Result<bool> {
    Ok(unindexed(connection)? == 0)
}

pub fn is_damaged(connection: &Connection) -> Result<bool> {
    Ok(unindexed(connection)? == DAMAGED)
}

pub fn mark_damaged(connection: &Connection) -> Result<()> {
    connection.run("UPDATE host SET unindexed = ?", [DAMAGED])
}

/// Whether a search can read the index's own structure.
pub fn answers(connection: &Connection) -> bool {
    let sql = "SELECT (SELECT rowid FROM run_text WHERE run_text MATCH 'abc'),
                   (SELECT length(text) FROM run_text), (SELECT term FROM run_trigrams)";
    !connection.value::<Option<i64>>(sql, []).is_err_and(|cause| is_damage(&cause))
}

/// Whether a search failed because of the index. One that is merely too complex fails with the same code
/// as one that misses a table, and must not cost a rebuild.
pub fn is_at_fault(connection: &Connection, cause: &rusqlite::Error) -> bool {
    cause.sqlite_error_code() == Some(rusqlite::ErrorCode::DatabaseCorrupt) || !answers(connection)
}

pub fn write(connection: &Connection, number: i64, run: &Run, text: &SearchText) -> Result<()> {
    let text = match text {
        SearchText::Whole(text) => text.clone(),
        SearchText::More(more) => {
            let known = connection.value("SELECT text FROM run_text WHERE rowid = ?", [number]);
            // Only a rebuild that has not reached this run leaves it without text.
            searchable::joined(
                known.optional()?.unwrap_or_else(|| searchable::text(run, None)),
                more,
            )
        }
    };
    put(connection, number, &text)
}

fn put(connection: &Connection, number: i64, text: &str) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO run_text (rowid, text) VALUES (?, ?)";
    connection.run(sql, params![number, text])
}

pub fn remove(connection: &Connection, number: i64) -> Result<()> {
    connection.run("DELETE FROM run_text WHERE rowid = ?", [number])?;
    connection.run("UPDATE host SET deleted = deleted + 1", [])
}

/// Does a short stretch of rebuilding, and says whether more is left. Progress is saved with it.
pub fn rebuild_some(connection: &Connection, damage: &Damage) -> Result<bool> {
    if is_damaged(connection)? {
        tracing::warn!("the search index is damaged, and is being rebuilt");
        replace(connection)?;
    }
    let newest = unindexed(connection)?;
    if newest == 0 {
        return Ok(false);
    }
    let (reader, mut texts) = (Reader { connection, damage }, Vec::new());
    let sql = "SELECT number FROM runs WHERE number <= ? ORDER BY number DESC LIMIT ?";
    let numbers: Vec<i64> =
        connection.all(sql, params![newest, RUNS_PER_STEP], |row| row.get(0))?;
    for number in numbers.iter().rev() {
        let sql = format!("SELECT {} FROM runs WHERE number = ?", runs::COLUMNS);
        for run in reader.whole_runs(&sql, params![number], None)? {
            let result = reader.result(&run.id).or_else(|cause| {
                // The reader has set the result aside, and the run is found by the rest of its text.
                if is_damage(&cause) { Ok(None) } else { Err(cause) }
            })?;
            texts.push((*number, searchable::text(&run, result.as_ref())));
        }
    }
    // A transaction that has met a damaged page can write no more, so it begins after the reading.
    let transaction = connection.unchecked_transaction()?;
    texts.iter().try_for_each(|(number, text)| put(connection, *number, text))?;
    let next = numbers.get(RUNS_PER_STEP as usize - 1).map_or(0, |oldest| oldest - 1);
    connection.run("UPDATE host SET unindexed = ?", [next])?;
    transaction.commit()?;
    Ok(next > 0)
}

fn replace(connection: &Connection) -> Result<()> {
    let in_transaction = |sql: &str| {
        let transaction = connection.unchecked_transaction()?;
        transaction.execute_batch(sql)?;
        transaction.commit()
    };
    match in_transaction("DROP TABLE run_trigrams; DROP TABLE run_text;") {
        // SQLite cannot drop what it cannot read. Struck from the schema, it is left behind by VACUUM.
        Err(cause) if is_damage(&cause) => {
            connection.flush_prepared_statement_cache();
            let version: i64 = connection.value("PRAGMA schema_version", [])?;
            let struck = in_transaction(&format!(
                "PRAGMA writable_schema = ON;
                 DELETE FROM sqlite_schema WHERE name = 'run_trigrams' OR name GLOB 'run_text*';
                 PRAGMA schema_version = {};",
                version + 1
            ));
            connection.execute_batch("PRAGMA writable_schema = RESET")?;
            struck?;
            connection.execute_batch("VACUUM")?;
        }
        dropped => dropped?,
    }
    in_transaction(&format!(
        "{CREATE} UPDATE host SET deleted = 0, unindexed = (SELECT coalesce(max(number), 0) FROM runs);"
    ))
}

/// Begins to compact the index if a fifth or more of its runs have been deleted, and gives their number.
/// Until then each takes up more room than it did before its deletion.
pub fn begin_compacting(connection: &Connection) -> Result<Option<i64>> {
    let sql = "SELECT deleted FROM host WHERE deleted > 0 AND unindexed = 0 AND NOT EXISTS
                   (SELECT 1 FROM runs LIMIT 1 OFFSET (SELECT 4 * deleted FROM host))";
    let deleted = connection.value(sql, []).optional()?;
    if deleted.is_some() {
        // To FTS5 a negative number begins a merge of everything, and a positive one goes on with it.
        connection.run(MERGE, [-PAGES_PER_STEP])?;
    }
    Ok(deleted)
}

/// Does a short stretch of compacting, and says whether more is left. Runs that were deleted after it
/// began still count towards the next time.
pub fn compact_some(connection: &Connection, deleted: i64) -> Result<bool> {
    let before = connection.total_changes();
    connection.run(MERGE, [PAGES_PER_STEP])?;
    let has_merged = connection.total_changes() - before > 1;
    if !has_merged {
        connection.run("UPDATE host SET deleted = deleted - ?", [deleted])?;
    }
    Ok(has_merged)
}
