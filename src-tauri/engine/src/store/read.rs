//! The reader, which passes over damaged rows, and the queries that have no file of their own.

use rusqlite::{Connection, Result, Row, ToSql, params};

use super::damage::{Damage, is_damage, raise};
use super::records::Stored;
use super::runs::COLUMNS;
use super::sql::Sql;
use super::{results, runs};
use crate::model::{
    EndpointId, Event, InputId, Json, KnownAgent, Library, RecordedFrame, Run, RunFilter, RunId,
    RunState, SavedKeeper, SavedSession, Seq, Server, ServerId, SessionId, Timestamp,
};

pub(super) const EVENT_PAGE: u32 = 2000;
pub(super) const EVENT_COLUMNS: &str =
    "coalesce('run ' || run, 'server ' || server), seq, at, run IS NULL, kind";

/// A row that cannot be read is set aside: a query goes on without it. Only a query for that one run
/// or result fails, with an error that names it.
pub struct Reader<'a> {
    pub(super) connection: &'a Connection,
    pub(super) damage: &'a Damage,
}

impl Reader<'_> {
    /// In the order in which they were added, each with whether it is signed in.
    pub fn servers(&self) -> Result<Vec<(Server, bool)>> {
        let sql = "SELECT id, settings, has_grant FROM servers ORDER BY rowid";
        self.readable("Server", sql, &[], None, |row| {
            let Stored(settings) = row.get(1)?;
            Ok((Server { id: ServerId(row.get(0)?), settings }, row.get(2)?))
        })
    }

    /// The session that the person's own runs share.
    pub fn session(
        &self,
        server: &ServerId,
        endpoint: &EndpointId,
    ) -> Result<Option<SavedSession>> {
        let sql = "SELECT * FROM sessions WHERE server = ? AND endpoint = ? AND agent IS NULL ORDER BY rowid";
        Ok(self.readable("Session", sql, params![server.0, endpoint.0], Some(1), session)?.pop())
    }

    pub fn agent_session(&self, id: &SessionId) -> Result<Option<SavedSession>> {
        let sql = "SELECT * FROM sessions WHERE id = ? AND agent IS NOT NULL";
        Ok(self.readable("Session", sql, params![id.0], None, session)?.pop())
    }

    /// Newest first.
    pub fn keepers(&self) -> Result<Vec<SavedKeeper>> {
        let sql = "SELECT id, heard, record FROM keepers ORDER BY number DESC";
        self.readable("Keeper", sql, &[], None, |row| {
            let (heard, Stored(keeper)): (i64, _) = (row.get(1)?, row.get(2)?);
            Ok(SavedKeeper { heard: heard.cast_unsigned(), ..keeper })
        })
    }

    /// Reads those of the runs whose sessions have a keeper. The others are not read, since they
    /// add up.
    pub fn runs_in_kept_sessions(&self, runs: &[(RunId, SessionId)]) -> Result<Vec<Run>> {
        let (keepers, mut found) = (self.keepers()?, Vec::new());
        let sql = format!("SELECT {COLUMNS} FROM runs WHERE id = ?");
        for (run, _) in runs.iter().filter(|it| keepers.iter().any(|kept| kept.session == it.1)) {
            found.extend(self.whole_runs(&sql, params![run.0], None)?);
        }
        Ok(found)
    }

    pub fn library(&self) -> Result<Library> {
        let sql =
            "SELECT 'of rules, saved calls and preferences', record FROM library WHERE id = 1";
        let read = |row: &Row<'_>| row.get(1).map(|Stored(library)| library);
        Ok(self.readable("The library", sql, &[], None, read)?.pop().unwrap_or_default())
    }

    pub fn run(&self, id: &RunId) -> Result<Option<Run>> {
        let sql = format!("SELECT {COLUMNS} FROM runs WHERE id = ?");
        let found = self.connection.all(&sql, [&id.0], |row| runs::whole(self.connection, row));
        Ok(self.named(found, || format!("Run {id}"))?.pop())
    }

    pub fn live_runs(&self) -> Result<Vec<Run>> {
        self.runs(&RunFilter { states: RunState::LIVE.to_vec(), ..RunFilter::default() })
    }

    /// The server's runs that may have put secrets in the keyring.
    pub fn runs_with_secrets(&self, server: &ServerId) -> Result<Vec<Run>> {
        let sql = format!("SELECT {COLUMNS} FROM runs WHERE server = ? AND instr(record, ?)");
        self.whole_runs(&sql, params![server.0, "${secret:"], None)
    }

    /// The last of the runs that ended before `before`, after passing over `spared` of them.
    pub fn ended_runs(&self, before: Timestamp, spared: u32, limit: u32) -> Result<Vec<Run>> {
        let order = "ORDER BY ended_at DESC, number DESC";
        let sql = format!(
            "SELECT {COLUMNS} FROM runs WHERE ended_at < ?1 AND (ended_at, number) <=
                 (SELECT ended_at, number FROM runs WHERE ended_at < ?1 {order} LIMIT 1 OFFSET ?2)
             {order}"
        );
        self.whole_runs(&sql, params![before.0, spared], Some(limit))
    }

    pub fn agents(&self) -> Result<Vec<KnownAgent>> {
        let sql = "SELECT DISTINCT client, folder FROM runs WHERE client IS NOT NULL ORDER BY 1, 2";
        let agent = |row: &Row<'_>| Ok(KnownAgent { client: row.get(0)?, folder: row.get(1)? });
        self.connection.all(sql, [], agent)
    }

    pub fn clients(&self) -> Result<Vec<String>> {
        self.connection.all(
            "SELECT DISTINCT client FROM runs WHERE client IS NOT NULL",
            [],
            |row| row.get(0),
        )
    }

    pub fn count_runs(&self) -> Result<u32> {
        self.connection.value("SELECT count(*) FROM runs", [])
    }

    /// Gives at most two ids, which is enough to tell whether the prefix is unique.
    pub fn runs_by_prefix(&self, prefix: &str) -> Result<Vec<RunId>> {
        let sql =
            "SELECT id FROM runs WHERE id >= ?1 AND id < ?1 || char(1114111) ORDER BY id LIMIT 2";
        self.connection.all(sql, [prefix], |row| row.get(0).map(RunId))
    }

    /// Gives at most two inputs, open or not, each with its run if it had one.
    pub fn inputs_by_prefix(&self, prefix: &str) -> Result<Vec<(InputId, Option<RunId>)>> {
        let sql = "SELECT id, run FROM inputs WHERE id >= ?1 AND id < ?1 || char(1114111) LIMIT 2";
        self.connection.all(sql, [prefix], |row| {
            Ok((InputId(row.get(0)?), row.get::<_, Option<_>>(1)?.map(RunId)))
        })
    }

    pub fn result(&self, run: &RunId) -> Result<Option<Json>> {
        self.named(results::read(self.connection, run), || format!("The result of run {run}"))
    }

    pub fn run_events(&self, run: &RunId, after: Option<Seq>) -> Result<Vec<Event>> {
        let sql = format!(
            "SELECT {EVENT_COLUMNS} FROM events WHERE run = ? AND is_log = 0 AND seq > ? ORDER BY seq"
        );
        self.readable("An event of", &sql, params![run.0, position(after)], Some(EVENT_PAGE), event)
    }

    pub fn frames(&self, run: &RunId, after: Option<Seq>) -> Result<Vec<RecordedFrame>> {
        let sql =
            "SELECT run, seq, at, frame FROM frames WHERE run = ? AND seq > ? ORDER BY seq DESC";
        let frame = |row: &Row<'_>| {
            let Stored(frame) = row.get(3)?;
            Ok(RecordedFrame { seq: Seq(row.get(1)?), at: Timestamp(row.get(2)?), frame })
        };
        let values = params![run.0, position(after)];
        self.readable("A wire frame of run", sql, values, Some(EVENT_PAGE), frame).map(oldest_first)
    }

    /// The last time at which Taskwatch is known to have been running.
    pub fn last_alive(&self) -> Result<Timestamp> {
        let sql = "SELECT max(last_alive, coalesce((SELECT at FROM events ORDER BY seq DESC LIMIT 1), 0)) FROM host";
        self.connection.value(sql, []).map(Timestamp)
    }

    pub(super) fn whole_runs(
        &self,
        sql: &str,
        values: &[&dyn ToSql],
        limit: Option<u32>,
    ) -> Result<Vec<Run>> {
        self.readable("Run", sql, values, limit, |row| runs::whole(self.connection, row))
    }

    /// Up to `limit` rows that can be read. Each of the others is set aside under the name of `kind`
    /// and its first column. They do not count, since a short page would be taken for the last.
    pub(super) fn readable<T>(
        &self,
        kind: &str,
        sql: &str,
        values: &[&dyn ToSql],
        limit: Option<u32>,
        read: impl Fn(&Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.connection.prepare_cached(&format!("{sql} LIMIT ? OFFSET ?"))?;
        let (mut found, mut seen) = (Vec::new(), 0_i64);
        loop {
            let wanted = limit.map_or(-1, |limit| i64::from(limit) - found.len() as i64);
            let (offset, readable_before) = (seen, found.len());
            let mut rows = statement.query(&*[values, params![wanted, offset]].concat())?;
            while let Some(row) = rows.next()? {
                seen += 1;
                match read(row) {
                    Err(cause) if is_damage(&cause) => {
                        let id = String::from_utf8_lossy(row.get_ref(0)?.as_bytes().unwrap_or(b""));
                        self.damage.set_aside(format!("{kind} {id}"), &cause);
                    }
                    item => found.push(item?),
                }
            }
            let is_exhausted = seen - offset != wanted;
            if is_exhausted || (found.len() - readable_before) as i64 == wanted {
                return Ok(found);
            }
        }
    }

    fn named<T>(&self, read: Result<T>, name: impl FnOnce() -> String) -> Result<T> {
        match read {
            Err(cause) if is_damage(&cause) => Err(raise(self.damage.set_aside(name(), &cause))),
            read => read,
        }
    }
}

fn session(row: &Row<'_>) -> Result<SavedSession> {
    Ok(SavedSession {
        id: SessionId(row.get("id")?),
        server: ServerId(row.get("server")?),
        endpoint: EndpointId(row.get("endpoint")?),
        handle: row.get::<_, Option<Stored<_>>>("handle")?.map(|handle| handle.0),
        agent: row.get::<_, Option<Stored<_>>>("agent")?.map(|agent| agent.0),
    })
}

pub(super) fn event(row: &Row<'_>) -> Result<Event> {
    let Stored(kind) = row.get(4)?;
    Ok(Event { seq: Seq(row.get(1)?), at: Timestamp(row.get(2)?), shared: row.get(3)?, kind })
}

pub(super) fn position(after: Option<Seq>) -> i64 {
    after.map_or(0, |seq| seq.0)
}

fn oldest_first<T>(mut rows: Vec<T>) -> Vec<T> {
    rows.reverse();
    rows
}
