//! From format 1 to 2. A run's documents and inputs leave its record, and the file learns to shrink.
//!
//! Only a new file can be made to shrink. So the rows are copied into one, a few at a time, and it takes
//! the old one's place in a single rename. Until then the old one has everything.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, ErrorCode, OptionalExtension, Row, params};
use serde_json::Value;

use super::Migration;
use crate::model::{Result, arguments_preview};
use crate::store::damage::is_damage;
use crate::store::runs::CallKey;
use crate::store::sql::Sql;
use crate::store::{index, open, storage};

/// The tables that keep their rows, each with the columns to copy. The first of those is the rowid.
const UNCHANGED: [(&str, &str); 6] = [
    ("servers", "rowid, id, settings, has_grant"),
    ("sessions", "rowid, id, server, endpoint, handle, agent"),
    ("library", "id, record"),
    ("results", "rowid, run, result"),
    ("events", "seq, server, run, at, is_log, kind"),
    ("frames", "seq, run, at, frame"),
];
/// FTS5's own tables. Copying them is many times faster than indexing every run again.
const SEARCH_INDEX: [(&str, &str); 3] = [
    ("run_text_data", "id, block"),
    ("run_text_content", "id, c0"),
    ("run_text_docsize", "id, sz"),
];
/// Where each document is in a record of format 1.
const DOCUMENTS: [(&str, &str); 5] = [
    ("call", "arguments"),
    ("call", "meta"),
    ("call", "outputSchema"),
    ("options", "context"),
    ("round", "requestState"),
];

const ROWS_PER_STEP: u32 = 1000;
/// A run takes about as long to carry as this many other rows.
const WORK_OF_A_RUN: u64 = 10;

type Failure = Box<dyn std::error::Error>;

pub fn create(connection: &mut Connection) -> rusqlite::Result<()> {
    let transaction = connection.transaction()?;
    transaction.execute_batch(include_str!("002_records.sql"))?;
    transaction.pragma_update(None, "user_version", 2)?;
    transaction.commit()
}

/// The new file may take up to `room` bytes.
pub fn migrate(database: &Path, room: Option<u64>, report: &dyn Fn(Migration)) -> Result<()> {
    let mut needed = 0;
    let mut attempt = || -> Result<(), Failure> {
        // A database that is reached through a link stays where it is.
        let old = database.canonicalize()?;
        let new = open::with_suffix(&old, ".upgrade");
        let room = room.map(|room| room + new.metadata().map_or(0, |left| left.len()));
        remove(&new)?;
        needed = close_log(&old)?;
        if room.is_some_and(|room| room < needed) {
            return Err(std::io::Error::from(ErrorKind::StorageFull).into());
        }
        let replaced = replace(&old, &new, room, report);
        remove(&new).unwrap_or_else(|cause| tracing::warn!(%cause, "an unfinished upgrade stays"));
        replaced
    };
    tracing::info!("upgrading the database to format 2");
    attempt().map_err(|cause| {
        let code = cause.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
        let kind = cause.downcast_ref().map(std::io::Error::kind);
        let remedy = match (code, kind) {
            (Some(ErrorCode::DiskFull), _) | (_, Some(ErrorKind::StorageFull)) => format!(
                "The upgrade needs about {} MiB of free disk while it runs.",
                (needed + needed / 5).div_ceil(1 << 20)
            ),
            (Some(ErrorCode::DatabaseBusy), _) => "Close the program that has it open.".to_owned(),
            (Some(ErrorCode::DatabaseCorrupt), _) => open::IF_DAMAGED.to_owned(),
            _ => "The next start tries again.".to_owned(),
        };
        let path = database.display();
        storage(format!("Could not upgrade {path}: {cause}. Nothing in it is lost. {remedy}"))
    })
}

/// Moves the write-ahead log into the database, since SQLite would apply it to the new file. This fails
/// if another program has the database open. Gives the bytes that its data takes.
fn close_log(database: &Path) -> rusqlite::Result<u64> {
    let connection = Connection::open(database)?;
    connection.busy_timeout(open::LONGEST_WAIT)?;
    connection.pragma_update(None, "fullfsync", true)?;
    connection.pragma_update(None, "journal_mode", "DELETE")?;
    let sql = "SELECT (page_count - freelist_count) * page_size
               FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    connection.value(sql, []).map(i64::unsigned_abs)
}

fn replace(
    old: &Path,
    new: &Path,
    room: Option<u64>,
    report: &dyn Fn(Migration),
) -> Result<(), Failure> {
    let mut copy = NewFile::begin(old, new, room, report)?;
    match copy.search_index() {
        // With no journal nothing can be rolled back, so the new file is begun again.
        Err(cause) if is_damage(&cause) => {
            drop(copy);
            remove(new)?;
            copy = NewFile::begin(old, new, room, report)?;
            index::mark_damaged(&copy.connection)?;
        }
        copied => copied?,
    }
    copy.remaining_tables()?;
    let total = copy.runs;
    copy.connection.close().map_err(|(_, cause)| cause)?;
    open::private_file(new)?.sync_all()?;
    fs::rename(new, old)?;
    old.parent().map_or(Ok(()), open::sync_folder)?;
    report(Migration { done: total, total });
    Ok(())
}

fn remove(file: &Path) -> std::io::Result<()> {
    match fs::remove_file(file) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

/// The new file, with the old one attached as `old`.
struct NewFile<'a> {
    connection: Connection,
    report: &'a dyn Fn(Migration),
    runs: u64,
    work_done: u64,
    work_in_all: u64,
}

impl<'a> NewFile<'a> {
    fn begin(
        old: &Path,
        new: &Path,
        room: Option<u64>,
        report: &'a dyn Fn(Migration),
    ) -> Result<Self, Failure> {
        open::private_file(new)?;
        let mut connection = Connection::open(new)?;
        // A file that is not finished is thrown away, so it needs no journal and only one sync.
        connection.execute_batch(
            "PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
             PRAGMA cache_size = -16000;",
        )?;
        if let Some(room) = room {
            let page: u32 = connection.value("PRAGMA page_size", [])?;
            let pages = u32::try_from(room / u64::from(page)).unwrap_or(u32::MAX);
            connection.pragma_update(None, "max_page_count", pages.max(1))?;
        }
        create(&mut connection)?;
        let name = ToSqlOutput::Borrowed(ValueRef::Text(old.as_os_str().as_encoded_bytes()));
        connection.execute("ATTACH ? AS old", [name])?;

        let count = |table: &str| {
            let count = connection.value(&format!("SELECT count(*) FROM old.{table}"), []);
            count.map(i64::unsigned_abs)
        };
        let runs = count("runs")?;
        report(Migration { done: 0, total: runs });
        // A table that cannot be counted fails when it is copied.
        let tables = UNCHANGED.iter().chain(&SEARCH_INDEX);
        let rows: u64 = tables.map(|(table, _)| count(table).unwrap_or(0)).sum();
        // A transaction that has met damage can write no more, so it begins after the counting.
        connection.execute_batch("BEGIN")?;
        Ok(Self {
            connection,
            report,
            runs,
            work_done: 0,
            work_in_all: rows + runs * WORK_OF_A_RUN,
        })
    }

    fn search_index(&mut self) -> rusqlite::Result<()> {
        self.connection.execute_batch(
            "DELETE FROM run_text_data;
             INSERT INTO run_text_idx SELECT * FROM old.run_text_idx;
             INSERT OR REPLACE INTO run_text_config SELECT * FROM old.run_text_config;",
        )?;
        SEARCH_INDEX.iter().try_for_each(|(table, columns)| self.table(table, columns))
    }

    fn remaining_tables(&mut self) -> rusqlite::Result<()> {
        UNCHANGED.iter().try_for_each(|(table, columns)| self.table(table, columns))?;
        let sql =
            "SELECT number, id, record FROM old.runs WHERE number > ? ORDER BY number LIMIT ?";
        let mut last = 0;
        loop {
            let carry = |row: &Row<'_>| carry_run(&self.connection, row);
            let numbers = self.connection.all(sql, params![last, ROWS_PER_STEP], carry)?;
            let Some(newest) = numbers.last() else { break };
            last = *newest;
            self.advance(numbers.len() as u64 * WORK_OF_A_RUN);
        }
        // Numbers that no run has were deleted, and the search index may still hold their traces.
        self.connection.execute_batch(
            "INSERT OR IGNORE INTO inputs (id, run) SELECT id, run FROM old.inputs;
             DELETE FROM sqlite_sequence;
             INSERT INTO sqlite_sequence SELECT * FROM old.sqlite_sequence;
             UPDATE host SET last_alive = coalesce((SELECT last_alive FROM old.host), 0),
                 deleted = (SELECT coalesce(max(number), 0) - count(*) FROM runs);
             COMMIT;",
        )
    }

    fn table(&mut self, table: &str, columns: &str) -> rusqlite::Result<()> {
        let sql = format!(
            "INSERT INTO {table} ({columns})
             SELECT {columns} FROM old.{table} WHERE rowid > ? ORDER BY rowid LIMIT ?"
        );
        let mut last = i64::MIN;
        loop {
            let copied = self.connection.execute(&sql, params![last, ROWS_PER_STEP])?;
            if copied == 0 {
                return Ok(());
            }
            last = self.connection.last_insert_rowid();
            self.advance(copied as u64);
        }
    }

    /// The last run counts as done only once the new file is in place.
    fn advance(&mut self, work: u64) {
        self.work_done += work;
        let done = self.runs * self.work_done / self.work_in_all.max(1);
        (self.report)(Migration { done: done.min(self.runs.saturating_sub(1)), total: self.runs });
    }
}

/// Gives the run's number. A record that cannot be taken apart is carried as it is, and is set aside
/// when it is read.
fn carry_run(connection: &Connection, row: &Row<'_>) -> rusqlite::Result<i64> {
    let (number, id, stored) = (row.get::<_, i64>(0)?, row.get_ref(1)?, row.get_ref(2)?);
    let parts = stored.as_str().ok().and_then(Parts::of);
    let record = parts.as_ref().map(|parts| parts.record.to_string());
    let field = |pointer: &str| parts.as_ref()?.record.pointer(pointer)?.as_str();
    let has_left = matches!(field("/stage/state"), Some("handed_off" | "interrupted"))
        && matches!(field("/task/home"), Some("session" | "process"));
    connection.run(
        "INSERT INTO runs SELECT number, id, server, endpoint, task, state, tool_error, ended_at,
             client, folder, trace, ?, ?, ?, ?, coalesce(?, record) FROM old.runs WHERE number = ?",
        params![
            parts.as_ref().and_then(|parts| parts.key).map(|key| key.0),
            field("/origin/waiter/session"),
            field("/origin/waiter/call"),
            field("/target/session").filter(|_| has_left),
            record,
            number,
        ],
    )?;
    let Some(Parts { documents, inputs, .. }) = parts else { return Ok(number) };
    for (name, body) in documents {
        connection.run("INSERT INTO documents VALUES (?, ?, ?)", params![number, name, body])?;
    }
    for (question, status) in inputs {
        let sql = "INSERT OR IGNORE INTO inputs VALUES (NULL, ?, ?, ?) RETURNING number";
        let values =
            params![question["id"].as_str(), ToSqlOutput::Borrowed(id), status.to_string()];
        if let Some(input) = connection.value::<i64>(sql, values).optional()? {
            let sql = "INSERT INTO questions VALUES (?, ?)";
            connection.run(sql, params![input, question.to_string()])?;
        }
    }
    Ok(number)
}

/// A record of format 1, taken apart.
struct Parts {
    record: Value,
    key: Option<CallKey>,
    documents: Vec<(&'static str, String)>,
    /// Each without its status, and that status.
    inputs: Vec<(Value, Value)>,
}

impl Parts {
    fn of(stored: &str) -> Option<Self> {
        let mut record: Value = serde_json::from_str(stored).ok()?;
        let take = |from: &mut Value, name: &str| from.as_object_mut()?.shift_remove(name);
        let arguments: Value = record["call"]["arguments"]
            .as_str()
            .and_then(|text| serde_json::from_str(text).ok())
            .unwrap_or_default();
        record
            .as_object_mut()?
            .insert("argumentsPreview".into(), arguments_preview(&arguments).into());

        let mut documents = Vec::new();
        for (owner, name) in DOCUMENTS {
            match take(&mut record[owner], name) {
                Some(Value::String(body)) => documents.push((name, body)),
                None | Some(Value::Null) => {}
                Some(_) => return None,
            }
        }
        let Value::Array(inputs) = take(&mut record, "inputs")? else { return None };
        let split = |mut input: Value| {
            input["id"].as_str()?;
            take(&mut input, "status").map(|status| (input, status))
        };
        let inputs = inputs.into_iter().map(split).collect::<Option<_>>()?;

        let (origin, tool) = (&record["origin"], record["call"]["tool"].as_str());
        let key = match (origin["client"].as_str(), origin["folder"].as_str(), tool) {
            (Some(client), Some(folder), Some(tool)) => {
                Some(CallKey::new(client, folder, tool, arguments))
            }
            _ => None,
        };
        Some(Self { record, key, documents, inputs })
    }
}
