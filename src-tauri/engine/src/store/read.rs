//! The queries, but for those over the history.

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, OptionalExtension, Params, Result, Row, params};
use serde::de::DeserializeOwned;

use crate::model::{
    EndpointId, Event, InputId, Json, Library, RecordedFrame, Run, RunFilter, RunId, RunState,
    SavedSession, Seq, Server, ServerId, SessionId, TaskId, Timestamp,
};

pub(super) const EVENT_PAGE: u32 = 2000;
pub(super) const EVENT_COLUMNS: &str = "seq, at, run IS NULL, kind";

pub struct Reader<'a>(pub(super) &'a Connection);

impl Reader<'_> {
    /// In the order in which they were added, each with whether it is signed in.
    pub fn servers(&self) -> Result<Vec<(Server, bool)>> {
        self.all("SELECT id, settings, has_grant FROM servers ORDER BY rowid", [], |row| {
            let settings = row.get::<_, FromJson<_>>(1)?.0;
            Ok((Server { id: ServerId(row.get(0)?), settings }, row.get(2)?))
        })
    }

    /// The session that the person's own runs share.
    pub fn session(
        &self,
        server: &ServerId,
        endpoint: &EndpointId,
    ) -> Result<Option<SavedSession>> {
        let sql = "SELECT * FROM sessions WHERE server = ? AND endpoint = ? AND agent IS NULL ORDER BY rowid LIMIT 1";
        self.one(sql, [&server.0, &endpoint.0], session)
    }

    pub fn agent_session(&self, id: &SessionId) -> Result<Option<SavedSession>> {
        self.one("SELECT * FROM sessions WHERE id = ? AND agent IS NOT NULL", [&id.0], session)
    }

    pub fn library(&self) -> Result<Library> {
        Ok(self.one("SELECT record FROM library", [], record)?.unwrap_or_default())
    }

    pub fn run(&self, id: &RunId) -> Result<Option<Run>> {
        self.one("SELECT record FROM runs WHERE id = ?", [&id.0], record)
    }

    pub fn run_of_task(&self, endpoint: &EndpointId, task: &TaskId) -> Result<Option<Run>> {
        let sql =
            "SELECT record FROM runs WHERE endpoint = ? AND task = ? ORDER BY number DESC LIMIT 1";
        self.one(sql, [&endpoint.0, &task.0], record)
    }

    pub fn live_runs(&self) -> Result<Vec<Run>> {
        self.runs(&RunFilter { states: RunState::LIVE.to_vec(), ..RunFilter::default() })
    }

    /// The server's runs that may have put secrets in the keyring.
    pub fn runs_with_secrets(&self, server: &ServerId) -> Result<Vec<Run>> {
        self.all(
            "SELECT record FROM runs WHERE server = ? AND instr(record, '${secret:')",
            [&server.0],
            record,
        )
    }

    pub fn count_runs(&self) -> Result<u32> {
        self.0.query_row("SELECT count(*) FROM runs", [], |row| row.get(0))
    }

    /// At most two, which is enough to tell whether the prefix is unique.
    pub fn runs_by_prefix(&self, prefix: &str) -> Result<Vec<RunId>> {
        let sql =
            "SELECT id FROM runs WHERE id >= ?1 AND id < ?1 || char(1114111) ORDER BY id LIMIT 2";
        self.all(sql, [prefix], |row| row.get(0).map(RunId))
    }

    /// At most two, open or not, each with its run if it had one.
    pub fn inputs_by_prefix(&self, prefix: &str) -> Result<Vec<(InputId, Option<RunId>)>> {
        let sql = "SELECT id, run FROM inputs WHERE id >= ?1 AND id < ?1 || char(1114111) LIMIT 2";
        self.all(sql, [prefix], |row| {
            Ok((InputId(row.get(0)?), row.get::<_, Option<_>>(1)?.map(RunId)))
        })
    }

    pub fn result(&self, run: &RunId) -> Result<Option<Json>> {
        self.one("SELECT result FROM results WHERE run = ?", [&run.0], |row| {
            row.get(0).map(Json::from_stored)
        })
    }

    pub fn run_events(&self, run: &RunId, after: Option<Seq>) -> Result<Vec<Event>> {
        let sql = format!(
            "SELECT {EVENT_COLUMNS} FROM events WHERE run = ? AND is_log = 0 AND seq > ? ORDER BY seq LIMIT ?"
        );
        self.all(&sql, params![run.0, position(after), EVENT_PAGE], event)
    }

    pub fn frames(&self, run: &RunId, after: Option<Seq>) -> Result<Vec<RecordedFrame>> {
        let sql =
            "SELECT frame, seq, at FROM frames WHERE run = ? AND seq > ? ORDER BY seq DESC LIMIT ?";
        let frame = |row: &Row<'_>| {
            Ok(RecordedFrame {
                frame: record(row)?,
                seq: Seq(row.get(1)?),
                at: Timestamp(row.get(2)?),
            })
        };
        self.all(sql, params![run.0, position(after), EVENT_PAGE], frame).map(oldest_first)
    }

    /// The last time at which Taskwatch is known to have been running.
    pub fn last_alive(&self) -> Result<Timestamp> {
        let sql = "SELECT max(last_alive, coalesce((SELECT at FROM events ORDER BY seq DESC LIMIT 1), 0)) FROM host";
        self.0.query_row(sql, [], |row| row.get(0).map(Timestamp))
    }

    pub(super) fn one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.0.prepare_cached(sql)?.query_row(params, read).optional()
    }

    pub(super) fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.0.prepare_cached(sql)?.query_map(params, read)?.collect()
    }
}

fn session(row: &Row<'_>) -> Result<SavedSession> {
    Ok(SavedSession {
        id: SessionId(row.get("id")?),
        server: ServerId(row.get("server")?),
        endpoint: EndpointId(row.get("endpoint")?),
        handle: row.get::<_, Option<FromJson<_>>>("handle")?.map(|handle| handle.0),
        agent: row.get::<_, Option<FromJson<_>>>("agent")?.map(|agent| agent.0),
    })
}

pub(super) fn record<T: DeserializeOwned>(row: &Row<'_>) -> Result<T> {
    Ok(row.get::<_, FromJson<_>>(0)?.0)
}

pub(super) fn event(row: &Row<'_>) -> Result<Event> {
    let kind = row.get::<_, FromJson<_>>(3)?.0;
    Ok(Event { seq: Seq(row.get(0)?), at: Timestamp(row.get(1)?), shared: row.get(2)?, kind })
}

pub(super) fn position(after: Option<Seq>) -> i64 {
    after.map_or(0, |seq| seq.0)
}

pub(super) fn oldest_first<T>(mut rows: Vec<T>) -> Vec<T> {
    rows.reverse();
    rows
}

struct FromJson<T>(T);

impl<T: DeserializeOwned> FromSql for FromJson<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}
