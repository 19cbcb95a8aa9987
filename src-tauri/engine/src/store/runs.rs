//! A run's rows: its record, its documents and its inputs. A saving writes only those that changed.

use std::sync::Arc;

use rusqlite::{Connection, OptionalExtension, Result, Row, params};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::records::Stored;
use super::sql::Sql;
use crate::model::{Input, InputStatus, Json, Run, RunId, RunSummary, TaskHome};

/// A live run's `ended_at`, which no search for old runs reaches.
pub const NOT_ENDED: i64 = i64::MAX;
/// What [`whole`] and [`summary`] need of a row of `runs`.
pub const COLUMNS: &str = "id, number, record";

/// A digest that is the same for one agent's equal calls, whatever the order of their keys. It is
/// stored, so a change to its recipe is a new format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CallKey(pub(super) [u8; 32]);

impl CallKey {
    /// `None` unless an agent made the call. This parses the arguments.
    pub fn of(run: &Run) -> Option<Self> {
        let (origin, call) = run.origin.as_ref().zip(run.call.as_ref())?;
        Some(Self::new(&origin.client, &origin.folder, &call.tool, call.arguments.value()))
    }

    pub(super) fn new(client: &str, folder: &str, tool: &str, mut arguments: Value) -> Self {
        arguments.sort_all_objects();
        let names = json!([client, folder, tool]).to_string();
        Self(
            Sha256::new().chain_update(names).chain_update(arguments.to_string()).finalize().into(),
        )
    }
}

/// A run's measure is found by this value, so `runs` and `measures` must agree on it.
pub fn ended_at(run: &Run) -> i64 {
    run.outcome().map_or(NOT_ENDED, |outcome| outcome.at.0)
}

/// The fields that a run's record leaves out, by their names in `documents`.
fn documents(run: &Run) -> [(&'static str, Option<&str>); 5] {
    let call = run.call.as_ref();
    [
        ("arguments", call.map(|call| call.arguments.as_str())),
        ("meta", call.and_then(|call| call.meta.as_ref()).map(Json::as_str)),
        ("outputSchema", call.and_then(|call| call.output_schema.as_ref()).map(Json::as_str)),
        ("context", run.options.context.as_ref().map(Json::as_str)),
        ("requestState", run.round.as_ref().and_then(|round| round.request_state.as_deref())),
    ]
}

/// Saves a run and gives its number. `saved` is the copy that the database has, if that is known.
pub fn write(
    connection: &Connection,
    run: &Run,
    saved: Option<&Run>,
    key: Option<CallKey>,
) -> Result<i64> {
    let number = write_record(connection, run, key)?;
    let before = saved.map(documents);
    for (index, (name, body)) in documents(run).into_iter().enumerate() {
        if before.is_none_or(|before| !is_same(before[index].1, body)) {
            write_document(connection, number, name, body)?;
        }
    }
    // A run only ever gains inputs, and only their status changes.
    for (index, input) in run.inputs.iter().enumerate() {
        match saved.and_then(|saved| saved.inputs.get(index)) {
            Some(before) if before.status == input.status => {}
            Some(_) => drop(write_status(connection, &run.id, input)?),
            None => {
                let number = write_status(connection, &run.id, input)?;
                let sql = "INSERT OR IGNORE INTO questions VALUES (?, ?)";
                connection.run(sql, params![number, Stored(input)])?;
            }
        }
    }
    Ok(number)
}

/// Copies of a run share their documents, so the text is seldom compared.
fn is_same(one: Option<&str>, other: Option<&str>) -> bool {
    one.zip(other).is_some_and(|(one, other)| std::ptr::eq(one, other)) || one == other
}

fn write_record(connection: &Connection, run: &Run, key: Option<CallKey>) -> Result<i64> {
    let sql = "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
               ON CONFLICT DO UPDATE SET
                   server = excluded.server, endpoint = excluded.endpoint, task = excluded.task,
                   state = excluded.state, tool_error = excluded.tool_error,
                   ended_at = excluded.ended_at, call_key = coalesce(call_key, excluded.call_key),
                   waiter = excluded.waiter, waiter_call = excluded.waiter_call,
                   left_in = excluded.left_in, record = excluded.record
               RETURNING number";
    let (origin, waiter) = (run.origin.as_ref(), run.waiter());
    let needs_session = run.task.as_ref().is_some_and(|task| task.home != TaskHome::Server);
    let values = params![
        run.id.0,
        run.target.server.0,
        run.target.endpoint.0,
        run.task.as_ref().map(|task| &task.id.0),
        run.state().name(),
        run.outcome().is_some_and(|outcome| outcome.tool_error),
        ended_at(run),
        origin.map(|origin| &origin.client),
        origin.map(|origin| &origin.folder),
        origin.and_then(|origin| origin.trace_id.as_ref()),
        key.map(|key| key.0),
        waiter.map(|waiter| &waiter.session.0),
        waiter.map(|waiter| &waiter.call.0),
        (run.has_left_task() && needs_session).then_some(&run.target.session.0),
        Stored(run),
    ];
    connection.value(sql, values)
}

fn write_document(connection: &Connection, run: i64, name: &str, body: Option<&str>) -> Result<()> {
    let Some(body) = body else {
        let sql = "DELETE FROM documents WHERE number = ? AND name = ?";
        return connection.run(sql, params![run, name]);
    };
    let sql = "INSERT INTO documents VALUES (?, ?, ?)
               ON CONFLICT DO UPDATE SET body = excluded.body WHERE body <> excluded.body";
    connection.run(sql, params![run, name, body])
}

fn write_status(connection: &Connection, run: &RunId, input: &Input) -> Result<i64> {
    let sql = "INSERT INTO inputs VALUES (NULL, ?, ?, ?)
               ON CONFLICT DO UPDATE SET status = excluded.status RETURNING number";
    connection.value(sql, params![input.id.0, run.0, Stored(&input.status)])
}

/// Deletes a run with all that belongs to it, but for its search text and its measure, and gives its
/// `ended_at` and number. It does nothing to a live run.
pub fn delete(connection: &Connection, id: &RunId) -> Result<Option<(i64, i64)>> {
    let sql = "DELETE FROM runs WHERE id = ? AND ended_at < ? RETURNING ended_at, number";
    let deleted = connection.all(sql, params![id.0, NOT_ENDED], |row| row.try_into())?.pop();
    let Some((ended_at, number)) = deleted else { return Ok(None) };
    connection.run("DELETE FROM documents WHERE number = ?", [number])?;
    let sql = "DELETE FROM questions WHERE input IN (SELECT number FROM inputs WHERE run = ?)";
    connection.run(sql, [&id.0])?;
    for table in ["results", "result_parts", "inputs", "events", "frames"] {
        connection.run(&format!("DELETE FROM {table} WHERE run = ?"), [&id.0])?;
    }
    Ok(Some((ended_at, number)))
}

pub fn whole(connection: &Connection, row: &Row<'_>) -> Result<Run> {
    let (number, Stored::<Run>(mut run)): (i64, _) = (row.get(1)?, row.get(2)?);
    let sql = "SELECT body FROM documents WHERE number = ? AND name = ?";
    let document = |name: &str| connection.value::<String>(sql, params![number, name]);
    let json = |name: &str| document(name).map(Json::from_stored);
    if let Some(call) = &mut run.call {
        call.arguments = json("arguments")?;
        call.meta = json("meta").optional()?;
        call.output_schema = json("outputSchema").optional()?;
    }
    run.options.context = json("context").optional()?;
    if let Some(round) = &mut run.round {
        round.request_state = document("requestState").optional()?.map(Arc::from);
    }
    run.inputs = inputs(connection, &run.id, |_| true)?;
    Ok(run)
}

/// Reads no document, and of the inputs only those that are open.
pub fn summary(connection: &Connection, row: &Row<'_>) -> Result<RunSummary> {
    let Stored::<Run>(mut run) = row.get(2)?;
    if run.outcome().is_none() {
        run.inputs = inputs(connection, &run.id, |status| *status == InputStatus::Open)?;
    }
    Ok(run.summary())
}

fn inputs(
    connection: &Connection,
    run: &RunId,
    is_wanted: impl Fn(&InputStatus) -> bool,
) -> Result<Vec<Input>> {
    let sql = "SELECT number, status FROM inputs WHERE run = ? AND status NOTNULL ORDER BY number";
    let statuses = connection.all(sql, [&run.0], |row| Ok((row.get(0)?, row.get(1)?)))?;
    let with_question = |(number, Stored(status)): (i64, _)| {
        let Stored(input) =
            connection.value("SELECT record FROM questions WHERE input = ?", [number])?;
        Ok(Input { status, ..input })
    };
    statuses
        .into_iter()
        .filter(|(_, Stored(status))| is_wanted(status))
        .map(with_question)
        .collect()
}
