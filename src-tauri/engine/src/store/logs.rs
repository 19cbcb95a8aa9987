//! The logs of runs and servers. Each keeps its newest lines, and says so where older ones are gone.

use rusqlite::{Connection, OptionalExtension, Result, params};

use super::Reader;
use super::read::{EVENT_COLUMNS, event, oldest_first, position};
use super::write::AsJson;
use crate::model::{Event, EventKind, LogLine, LogSource, Run, RunId, Seq, ServerId};

const KEPT_OF_A_RUN: u32 = 10_000;
/// More, since its stderr serves all of its runs.
const KEPT_OF_A_SERVER: u32 = 50_000;
const MOST_READ: u32 = 10_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Log<'a> {
    Run(&'a RunId),
    Server(&'a ServerId),
}

/// The newest line that goes is turned into the note that says so.
pub fn trim(connection: &Connection, log: Log<'_>) -> Result<()> {
    let (rows, owner, kept) = match log {
        Log::Run(run) => ("run = ?1 AND is_log = 1", &run.0, KEPT_OF_A_RUN),
        Log::Server(server) => ("run IS NULL AND server = ?1", &server.0, KEPT_OF_A_SERVER),
    };
    let sql = format!("SELECT seq FROM events WHERE {rows} ORDER BY seq DESC LIMIT 1 OFFSET ?2");
    let mut find = connection.prepare_cached(&sql)?;
    let Some(last) = find.query_row(params![owner, kept], |row| row.get::<_, i64>(0)).optional()?
    else {
        return Ok(());
    };
    connection
        .execute(&format!("DELETE FROM events WHERE {rows} AND seq < ?2"), params![owner, last])?;
    let sql = "UPDATE events SET is_log = 1, kind = ? WHERE seq = ?";
    connection.execute(sql, params![AsJson(&cut()), last]).map(drop)
}

fn cut() -> EventKind {
    EventKind::Log { line: LogLine::plain(LogSource::Taskwatch, "Earlier lines are left out.") }
}

impl Reader<'_> {
    pub fn run_log(&self, run: &Run, after: Option<Seq>) -> Result<Vec<Event>> {
        // The last part finds the note of a server's log that was cut after the run had ended.
        let sql = format!(
            "SELECT {EVENT_COLUMNS} FROM events WHERE run = ?1 AND is_log = 1 AND seq > ?2
             UNION ALL
             SELECT {EVENT_COLUMNS} FROM events
             WHERE run IS NULL AND server = ?3 AND seq > ?2 AND is_log = 1 AND at >= ?4
                 AND (at <= ?5 OR kind = ?6)
             ORDER BY seq DESC LIMIT ?7"
        );
        let until = run.outcome().map_or(i64::MAX, |outcome| outcome.at.0);
        let (server, since, cut) = (&run.target.server.0, run.created_at.0, cut());
        let values =
            params![run.id.0, position(after), server, since, until, AsJson(&cut), MOST_READ + 1];
        self.all(&sql, values, event).map(marked)
    }

    pub fn server_log(&self, server: &ServerId, after: Option<Seq>) -> Result<Vec<Event>> {
        let sql = format!(
            "SELECT {EVENT_COLUMNS} FROM events WHERE run IS NULL AND server = ? AND seq > ? ORDER BY seq DESC LIMIT ?"
        );
        self.all(&sql, params![server.0, position(after), MOST_READ + 1], event).map(marked)
    }
}

fn marked(mut newest_first: Vec<Event>) -> Vec<Event> {
    if let Some(beyond) = newest_first.get_mut(MOST_READ as usize) {
        beyond.kind = cut();
    }
    oldest_first(newest_first)
}
