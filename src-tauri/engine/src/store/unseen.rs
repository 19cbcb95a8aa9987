//! The runs that went wrong and that the person has not looked at.

use rusqlite::{Connection, Result};

use super::Reader;
use super::sql::Sql;
use crate::model::{RunId, Unseen};

const MOST_NAMED: u32 = 2000;

pub fn set(connection: &Connection, run: i64, is_unseen: bool) -> Result<()> {
    match is_unseen {
        true => connection.run("INSERT OR IGNORE INTO unseen VALUES (?)", [run]),
        false => connection.run("DELETE FROM unseen WHERE number = ?", [run]),
    }
}

/// With no run, marks them all.
pub fn mark_seen(connection: &Connection, run: Option<&RunId>) -> Result<()> {
    let Some(run) = run else { return connection.run("DELETE FROM unseen", []) };
    let sql = "DELETE FROM unseen WHERE number = (SELECT number FROM runs WHERE id = ?)";
    connection.run(sql, [&run.0])
}

impl Reader<'_> {
    pub fn unseen(&self) -> Result<Unseen> {
        let sql = "SELECT id FROM unseen CROSS JOIN runs USING (number)
                   ORDER BY unseen.number DESC LIMIT ?";
        Ok(Unseen {
            count: self.connection.value("SELECT count(*) FROM unseen", [])?,
            runs: self.connection.all(sql, [MOST_NAMED], |row| row.get(0).map(RunId))?,
        })
    }
}
