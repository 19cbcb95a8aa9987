//! Results. A large one is written in parts, each a commit of its own, so that other runs' commits
//! get their turn in between. It counts only once its first part is written, together with its run.

use std::ops::Range;

use rusqlite::{Connection, OptionalExtension, Result, params};

use super::sql::Sql;
use crate::model::{Json, RunId, random_id};

pub const LONGEST_PART: usize = 1 << 20;

/// A stretch of a result's text.
#[derive(Clone)]
pub struct Part {
    run: RunId,
    /// Tells the parts of this writing from those of an earlier one. `None` if there is only one.
    key: Option<String>,
    result: Json,
    range: Range<usize>,
}

impl Part {
    pub fn whole(run: &RunId, result: Json) -> Self {
        Self { run: run.clone(), key: None, range: 0..result.as_str().len(), result }
    }

    /// Shortens this to the first part, and gives the others.
    pub fn split_off(&mut self) -> Vec<Self> {
        let text = self.result.as_str();
        let end_from = |start: usize| text.floor_char_boundary(start + LONGEST_PART);
        self.range = 0..end_from(0);
        self.key = (self.range.end < text.len()).then(random_id);
        let next = |last: &Self| {
            let start = last.range.end;
            (start < text.len()).then(|| Self { range: start..end_from(start), ..last.clone() })
        };
        std::iter::successors(next(self), next).collect()
    }

    pub fn bytes_of_whole(&self) -> u32 {
        self.result.as_str().len().try_into().unwrap_or(u32::MAX)
    }

    pub fn is_one_of_several(&self) -> bool {
        self.key.is_some()
    }

    pub fn write(&self, connection: &Connection) -> Result<()> {
        let (run, text) = (&self.run.0, &self.result.as_str()[self.range.clone()]);
        if self.range.start > 0 {
            let sql = "INSERT INTO result_parts VALUES (?, ?, ?, ?)";
            return connection.run(sql, params![run, self.key, self.range.start as i64, text]);
        }
        let sql = "DELETE FROM result_parts WHERE run = ? AND parts IS NOT ?";
        connection.run(sql, params![run, self.key])?;
        connection
            .run("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", params![run, self.key, text])
    }

    /// Removes the other parts of a result that could not be written.
    pub fn abandon(&self, connection: &Connection) -> Result<()> {
        let sql = "DELETE FROM result_parts WHERE run = ? AND parts = ?";
        connection.run(sql, params![self.run.0, self.key])
    }
}

/// Removes the parts of results that a crash left unfinished. No result may be on its way.
pub fn drop_unfinished(connection: &Connection) -> Result<()> {
    let sql = "SELECT DISTINCT run, parts FROM result_parts AS part WHERE NOT EXISTS
                   (SELECT 1 FROM results WHERE run = part.run AND parts = part.parts)";
    let unfinished: Vec<(String, String)> = connection.all(sql, [], |row| row.try_into())?;
    let sql = "DELETE FROM result_parts WHERE run = ? AND parts = ?";
    unfinished.into_iter().try_for_each(|key| connection.run(sql, key))
}

pub fn read(connection: &Connection, run: &RunId) -> Result<Option<Json>> {
    let mut first = connection.prepare_cached("SELECT parts, result FROM results WHERE run = ?")?;
    let first = first.query_row([&run.0], |row| <(Option<String>, String)>::try_from(row));
    let Some((key, mut text)) = first.optional()? else { return Ok(None) };
    let sql = "SELECT part FROM result_parts WHERE run = ? AND parts = ? ORDER BY position";
    connection.all(sql, params![run.0, key], |row| {
        text += row.get_ref(0)?.as_str()?;
        Ok(())
    })?;
    Ok(Some(Json::from_stored(text)))
}
