//! Finds runs by their tasks, so that a task is taken up again and not started twice.

use rusqlite::{Result, params};

use super::Reader;
use super::runs::{COLUMNS, CallKey, NOT_ENDED};
use crate::model::{EndpointId, Run, RunId, SessionId, Target, TaskId, Timestamp, Waiter};

impl Reader<'_> {
    pub fn run_of_task(&self, endpoint: &EndpointId, task: &TaskId) -> Result<Option<Run>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM runs WHERE endpoint = ? AND task = ? ORDER BY number DESC"
        );
        Ok(self.whole_runs(&sql, params![endpoint.0, task.0], Some(1))?.pop())
    }

    /// The runs that let go of a task which lives in a session or a process, each with that session.
    pub fn left_tasks(&self) -> Result<Vec<(RunId, SessionId)>> {
        let sql =
            "SELECT id, left_in FROM runs INDEXED BY runs_by_left_task WHERE left_in IS NOT NULL";
        self.readable("Run", sql, &[], None, |row| Ok((RunId(row.get(0)?), SessionId(row.get(1)?))))
    }

    /// The task that this call of an agent waits for, if it is live or ended after `since`.
    pub fn task_awaited_by(&self, waiter: &Waiter, since: Timestamp) -> Result<Option<Run>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM runs INDEXED BY runs_by_waiter
             WHERE task IS NOT NULL AND waiter_call = ? AND waiter = ? AND ended_at > ?
             ORDER BY number DESC"
        );
        Ok(self.whole_runs(&sql, params![waiter.call.0, waiter.session.0, since.0], Some(1))?.pop())
    }

    /// The tasks that a call to `target` might join, newest first. They come from the same call, and
    /// either have no waiter and ended after `since` or not at all, or are live and have a waiter in
    /// another session.
    pub fn joinable_tasks(
        &self,
        key: CallKey,
        target: &Target,
        since: Timestamp,
    ) -> Result<Vec<Run>> {
        // Each part is one range of the index, so no task that this session waits for is visited.
        let part = |range: &str| {
            format!(
                "SELECT {COLUMNS} FROM runs INDEXED BY runs_by_call
                 WHERE task IS NOT NULL AND (waiter IS NULL OR ended_at = {NOT_ENDED})
                     AND call_key = ?1 AND {range} AND server = ?2 AND endpoint = ?3"
            )
        };
        let parts = ["waiter IS NULL AND ended_at > ?4", "waiter < ?5", "waiter > ?5"].map(part);
        let sql = parts.join(" UNION ALL ") + " ORDER BY number DESC";
        let Target { server, endpoint, session, .. } = target;
        self.whole_runs(&sql, params![key.0, server.0, endpoint.0, since.0, session.0], None)
    }
}
