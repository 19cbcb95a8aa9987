//! The logs of runs and servers. Each keeps its newest lines, and says so where older ones are gone.

use std::collections::HashMap;

use rusqlite::{Connection, OptionalExtension, Result, params};

use super::Reader;
use super::read::{EVENT_COLUMNS, EVENT_PAGE, event, position};
use super::records::Stored;
use super::sql::Sql;
use crate::model::{Event, EventKind, LogLine, LogSource, Run, RunId, Seq, ServerId, Timestamp};

const KEPT_OF_A_RUN: u32 = 10_000;
/// A server keeps more, since its stderr serves all of its runs.
const KEPT_OF_A_SERVER: u32 = 50_000;

const OF_A_RUN: &str = "run = ?1 AND is_log = 1";
const OF_A_SERVER: &str = "run IS NULL AND server = ?1";

/// How many events each server has. Knowing that, a new line costs the same however long the log is.
#[derive(Default)]
pub struct ServerLogs {
    lengths: HashMap<ServerId, u32>,
    overlong: Vec<ServerId>,
}

impl ServerLogs {
    /// This must come before the event is written.
    pub fn count_one_more(&mut self, connection: &Connection, server: &ServerId) -> Result<()> {
        let count = || {
            connection
                .value(&format!("SELECT count(*) FROM events WHERE {OF_A_SERVER}"), [&server.0])
        };
        let length = self.lengths.get(server).copied().map_or_else(count, Ok)? + 1;
        self.lengths.insert(server.clone(), length);
        if length > KEPT_OF_A_SERVER && !self.overlong.contains(server) {
            self.overlong.push(server.clone());
        }
        Ok(())
    }

    pub fn trim(&mut self, connection: &Connection) -> Result<()> {
        for server in self.overlong.drain(..) {
            let with_note = KEPT_OF_A_SERVER + 1;
            let length = self.lengths.insert(server.clone(), with_note).unwrap_or(with_note);
            cut_at(connection, OF_A_SERVER, &server.0, "ASC", length - with_note)?;
        }
        Ok(())
    }

    pub fn delete_before(&mut self, connection: &Connection, before: Timestamp) -> Result<()> {
        *self = Self::default();
        let sql = "DELETE FROM events INDEXED BY events_by_server WHERE run IS NULL AND at < ?";
        connection.run(sql, [before.0])
    }
}

pub fn trim_log(connection: &Connection, run: &RunId) -> Result<()> {
    cut_at(connection, OF_A_RUN, &run.0, "DESC", KEPT_OF_A_RUN)
}

/// Drops the frames that are too old to be read. A server that asks without end would pile them up.
pub fn trim_frames(connection: &Connection, run: &RunId) -> Result<()> {
    let sql = "DELETE FROM frames WHERE run = ?1 AND seq <=
                   (SELECT seq FROM frames WHERE run = ?1 ORDER BY seq DESC LIMIT 1 OFFSET ?2)";
    connection.run(sql, params![run.0, EVENT_PAGE])
}

/// Turns the line at this offset into the note that earlier ones are left out, and deletes those.
fn cut_at(
    connection: &Connection,
    rows: &str,
    owner: &str,
    order: &str,
    offset: u32,
) -> Result<()> {
    let sql = format!("SELECT seq FROM events WHERE {rows} ORDER BY seq {order} LIMIT 1 OFFSET ?2");
    let Some(last) = connection.value::<i64>(&sql, params![owner, offset]).optional()? else {
        return Ok(());
    };
    connection
        .run(&format!("DELETE FROM events WHERE {rows} AND seq < ?2"), params![owner, last])?;
    let sql = "UPDATE events SET is_log = 1, kind = ? WHERE seq = ?";
    connection.run(sql, params![Stored(&cut_note()), last])
}

fn cut_note() -> EventKind {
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
             ORDER BY seq"
        );
        let until = run.outcome().map_or(i64::MAX, |outcome| outcome.at.0);
        let (server, since, cut) = (&run.target.server.0, run.created_at.0, cut_note());
        let values = params![run.id.0, position(after), server, since, until, Stored(&cut)];
        self.readable("A log line of", &sql, values, Some(EVENT_PAGE), event)
    }

    pub fn server_log(&self, server: &ServerId, after: Option<Seq>) -> Result<Vec<Event>> {
        let sql = format!(
            "SELECT {EVENT_COLUMNS} FROM events WHERE {OF_A_SERVER} AND seq > ?2 ORDER BY seq"
        );
        let values = params![server.0, position(after)];
        self.readable("A log line of", &sql, values, Some(EVENT_PAGE), event)
    }
}
