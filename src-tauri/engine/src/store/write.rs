//! Every write.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rusqlite::types::ToSqlOutput;
use rusqlite::{Connection, OptionalExtension, Params, Result, ToSql, TransactionBehavior, params};
use serde::Serialize;

use super::history::NOT_ENDED;
use super::logs::{self, Log};
use super::searchable;
use crate::model::{
    EventKind, Frame, Json, Library, Run, RunId, SavedSession, Server, ServerId, SessionId,
    Timestamp,
};

#[derive(Debug, Clone)]
pub enum Change {
    Run {
        run: Arc<Run>,
        events: Vec<(Timestamp, EventKind)>,
        result: Option<Json>,
    },
    Frame {
        run: RunId,
        at: Timestamp,
        frame: Frame,
    },
    /// Does nothing to a run that is live.
    DeleteRun(RunId),
    /// Of what belongs to no run, such as stderr.
    DeleteServerEvents {
        before: Timestamp,
    },
    Library(Arc<Library>),
    Server(Box<Server>),
    Grant {
        server: ServerId,
        has_grant: bool,
    },
    RemoveServer(ServerId),
    ServerEvent {
        server: ServerId,
        at: Timestamp,
        kind: EventKind,
    },
    Session(SavedSession),
    DeleteSession(SessionId),
    /// Taskwatch was still watching at this time.
    Alive(Timestamp),
    /// Changes nothing, and shows whether writing works again.
    Probe,
}

impl Change {
    /// The log that it adds to.
    fn log(&self) -> Option<Log<'_>> {
        let is_line = |kind: &EventKind| matches!(kind, EventKind::Log { .. });
        match self {
            Self::Run { run, events, .. } if events.iter().any(|(_, it)| is_line(it)) => {
                Some(Log::Run(&run.id))
            }
            Self::ServerEvent { server, .. } => Some(Log::Server(server)),
            _ => None,
        }
    }
}

pub fn apply(connection: &mut Connection, changes: &[&Change]) -> Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let writer = Writer(&transaction);
    // A flood of progress has many copies of one run, of which only the last needs writing.
    let mut unwritten: HashMap<&RunId, &Run> = HashMap::new();
    for change in changes {
        match change {
            Change::Run { run, events, result } if searchable::changes(run, events) => {
                unwritten.remove(&run.id);
                writer.run(run)?;
                writer.index(run, result.as_ref())?;
            }
            Change::Run { run, .. } => drop(unwritten.insert(&run.id, run)),
            Change::DeleteRun(id) => unwritten.remove(id).map_or(Ok(()), |run| writer.run(run))?,
            _ => {}
        }
        writer.apply(change)?;
    }
    unwritten.into_values().try_for_each(|run| writer.run(run))?;
    let logs: HashSet<_> = changes.iter().filter_map(|change| change.log()).collect();
    logs.into_iter().try_for_each(|log| logs::trim(&transaction, log))?;
    transaction.commit()
}

struct Writer<'a>(&'a Connection);

impl Writer<'_> {
    fn apply(&self, change: &Change) -> Result<()> {
        match change {
            Change::Run { run, events, result } => {
                for (at, kind) in events {
                    self.event(&run.target.server, Some(&run.id), *at, kind)?;
                }
                result.iter().try_for_each(|result| {
                    self.execute("INSERT OR REPLACE INTO results VALUES (?, ?)", params![run.id.0, result.as_str()])
                })
            }
            // A late frame can come for a run that has been deleted.
            Change::Frame { run, at, frame } => self.execute(
                "INSERT INTO frames SELECT NULL, id, ?, ? FROM runs WHERE id = ?",
                params![at.0, AsJson(frame), run.0],
            ),
            Change::DeleteRun(run) => self.delete_run(run),
            Change::DeleteServerEvents { before } => {
                self.execute("DELETE FROM events INDEXED BY events_by_server WHERE run IS NULL AND at < ?", [before.0])
            }
            Change::Library(library) => {
                self.execute("INSERT OR REPLACE INTO library VALUES (1, ?)", [AsJson(library)])
            }
            Change::Server(server) => self.execute(
                "INSERT INTO servers VALUES (?, ?, 0) ON CONFLICT DO UPDATE SET settings = excluded.settings",
                params![server.id.0, AsJson(&server.settings)],
            ),
            Change::Grant { server, has_grant } => {
                self.execute("UPDATE servers SET has_grant = ? WHERE id = ?", params![has_grant, server.0])
            }
            Change::RemoveServer(server) => {
                self.execute("DELETE FROM servers WHERE id = ?", [&server.0])?;
                self.execute("UPDATE sessions SET handle = NULL WHERE server = ?", [&server.0])
            }
            Change::ServerEvent { server, at, kind } => self.event(server, None, *at, kind),
            Change::Session(session) => self.execute(
                "INSERT INTO sessions VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
                     endpoint = excluded.endpoint, handle = excluded.handle, agent = excluded.agent",
                params![
                    session.id.0,
                    session.server.0,
                    session.endpoint.0,
                    session.handle.as_ref().map(AsJson),
                    session.agent.as_ref().map(AsJson),
                ],
            ),
            Change::DeleteSession(id) => self.execute("DELETE FROM sessions WHERE id = ?", [&id.0]),
            Change::Alive(at) => self.execute("UPDATE host SET last_alive = ?", [at.0]),
            // SQLite skips a write that leaves a row as it was.
            Change::Probe => self.execute("UPDATE host SET last_alive = last_alive + 1", []),
        }
    }

    fn run(&self, run: &Run) -> Result<()> {
        let origin = run.origin.as_ref();
        self.execute(
            "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
                 server = excluded.server, endpoint = excluded.endpoint, task = excluded.task,
                 state = excluded.state, tool_error = excluded.tool_error,
                 ended_at = excluded.ended_at, record = excluded.record",
            params![
                run.id.0,
                run.target.server.0,
                run.target.endpoint.0,
                run.task.as_ref().map(|task| &task.id.0),
                run.state().name(),
                run.outcome().is_some_and(|outcome| outcome.tool_error),
                run.outcome().map_or(NOT_ENDED, |outcome| outcome.at.0),
                origin.map(|origin| &origin.client),
                origin.map(|origin| &origin.folder),
                origin.and_then(|origin| origin.trace_id.as_ref()),
                AsJson(run),
            ],
        )
    }

    fn index(&self, run: &Run, result: Option<&Json>) -> Result<()> {
        self.execute(
            "INSERT OR REPLACE INTO run_text (rowid, text) SELECT number, ? FROM runs WHERE id = ?",
            [&searchable::text(run, result), &run.id.0],
        )
    }

    fn delete_run(&self, id: &RunId) -> Result<()> {
        let sql = "DELETE FROM runs WHERE id = ? AND ended_at < ? RETURNING number";
        let mut delete = self.0.prepare_cached(sql)?;
        let number = delete.query_row(params![id.0, NOT_ENDED], |row| row.get::<_, i64>(0));
        let Some(number) = number.optional()? else { return Ok(()) };
        self.execute("DELETE FROM run_text WHERE rowid = ?", [number])?;
        ["results", "inputs", "events", "frames"].iter().try_for_each(|table| {
            self.execute(&format!("DELETE FROM {table} WHERE run = ?"), [&id.0])
        })
    }

    fn event(
        &self,
        server: &ServerId,
        run: Option<&RunId>,
        at: Timestamp,
        kind: &EventKind,
    ) -> Result<()> {
        let run = run.map(|run| &run.0);
        if let EventKind::Asked { input, .. } = kind {
            self.execute("INSERT OR IGNORE INTO inputs VALUES (?, ?)", params![input.0, run])?;
        }
        self.execute(
            "INSERT INTO events (server, run, at, is_log, kind) VALUES (?, ?, ?, ?, ?)",
            params![server.0, run, at.0, matches!(kind, EventKind::Log { .. }), AsJson(kind)],
        )
    }

    fn execute(&self, sql: &str, params: impl Params) -> Result<()> {
        self.0.prepare_cached(sql)?.execute(params).map(drop)
    }
}

pub(super) struct AsJson<'a, T>(pub &'a T);

impl<T: Serialize> ToSql for AsJson<'_, T> {
    fn to_sql(&self) -> Result<ToSqlOutput<'_>> {
        let text = serde_json::to_string(self.0);
        text.map(Into::into).map_err(|cause| rusqlite::Error::ToSqlConversionFailure(cause.into()))
    }
}
