//! Every write.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rusqlite::{Connection, OptionalExtension, Result, TransactionBehavior, params};

use super::change::{Change, Derived, Write};
use super::damage::is_damage;
use super::logs::{self, ServerLogs};
use super::records::Stored;
use super::results::Part;
use super::sql::Sql;
use super::{approvals, index, measures, runs, unseen};
use crate::model::{EventKind, Library, Run, RunId, ServerId, Timestamp};

/// Remembers enough of what is in the database to write only what changes.
#[derive(Default)]
pub struct Writer {
    /// The last committed copy of each live run. A run that is not here is compared in SQL.
    saved: HashMap<RunId, Arc<Run>>,
    server_logs: ServerLogs,
}

/// What a transaction leaves for the upkeep.
#[derive(Default)]
pub struct Written {
    pub found_index_damaged: bool,
    pub freed_much: bool,
}

impl Writer {
    /// Writes all or none. A damaged search index is no reason to fail.
    pub fn apply(&mut self, connection: &mut Connection, writes: &[&Write]) -> Result<Written> {
        match self.attempt(connection, writes, false) {
            Err(cause) if is_damage(&cause) => self.attempt(connection, writes, true),
            outcome => outcome,
        }
    }

    fn attempt(
        &mut self,
        connection: &mut Connection,
        writes: &[&Write],
        without_index: bool,
    ) -> Result<Written> {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if without_index {
            index::mark_damaged(&transaction)?;
        }
        let mut writing = Writing {
            connection: &transaction,
            has_index: !index::is_damaged(&transaction)?,
            // What is taken here is given back only after a commit, so it is never ahead of the disk.
            server_logs: std::mem::take(&mut self.server_logs),
            saved: &self.saved,
            written: HashMap::new(),
            unwritten: HashMap::new(),
            logged: HashSet::new(),
            framed: HashSet::new(),
            freed_much: false,
        };
        writes.iter().try_for_each(|write| writing.write(write))?;
        writing.finish()?;
        let Writing { server_logs, written, freed_much, .. } = writing;
        transaction.commit()?;

        self.server_logs = server_logs;
        for (id, run) in written {
            match run.outcome() {
                None => self.saved.insert(id.clone(), run.clone()),
                Some(_) => self.saved.remove(id),
            };
        }
        Ok(Written { found_index_damaged: without_index, freed_much })
    }
}

/// One transaction.
struct Writing<'a, 'w> {
    connection: &'a Connection,
    has_index: bool,
    server_logs: ServerLogs,
    saved: &'a HashMap<RunId, Arc<Run>>,
    written: HashMap<&'w RunId, &'w Arc<Run>>,
    /// A flood of progress has many copies of one run, of which only the last needs writing.
    unwritten: HashMap<&'w RunId, &'w Arc<Run>>,
    /// The runs that gained log lines, and those that gained frames.
    logged: HashSet<&'w RunId>,
    framed: HashSet<&'w RunId>,
    freed_much: bool,
}

impl<'w> Writing<'_, 'w> {
    fn write(&mut self, write: &'w Write) -> Result<()> {
        match write {
            Write::Change(change, derived) => self.change(change, derived),
            Write::Part(part) => part.write(self.connection),
            Write::AbandonParts(first) => {
                self.freed_much = true;
                first.abandon(self.connection)
            }
            // SQLite skips a write that leaves a row as it was.
            Write::Probe => self.connection.run("UPDATE host SET last_alive = last_alive + 1", []),
        }
    }

    fn change(&mut self, change: &'w Change, derived: &Derived) -> Result<()> {
        let connection = self.connection;
        match change {
            Change::Run { run, events, .. } => {
                match (&derived.text, &derived.result) {
                    (None, None) => drop(self.unwritten.insert(&run.id, run)),
                    _ => self.run(run, derived)?,
                }
                for (at, kind) in events {
                    self.event(&run.target.server, Some(&run.id), *at, kind)?;
                }
                let Some(result) = &derived.result else { return Ok(()) };
                self.freed_much |= result.is_one_of_several();
                result.write(connection)
            }
            Change::Frame { run, at, frame } => {
                self.framed.insert(run);
                // A late frame can come for a run that has been deleted.
                let sql = "INSERT INTO frames SELECT NULL, id, ?, ? FROM runs WHERE id = ?";
                connection.run(sql, params![at.0, Stored(frame), run.0])
            }
            Change::DeleteRun(run) => self.delete_run(run),
            Change::Seen(run) => unseen::mark_seen(connection, run.as_ref()),
            Change::DeleteServerEvents { before } => {
                self.server_logs.delete_before(connection, *before)
            }
            Change::Library(library) => self.library(library),
            Change::Server(server) => connection.run(
                "INSERT INTO servers VALUES (?, ?, 0) ON CONFLICT DO UPDATE SET settings = excluded.settings",
                params![server.id.0, Stored(&server.settings)],
            ),
            Change::Grant { server, has_grant } => {
                let sql = "UPDATE servers SET has_grant = ? WHERE id = ?";
                connection.run(sql, params![has_grant, server.0])
            }
            Change::RemoveServer(server) => {
                connection.run("DELETE FROM servers WHERE id = ?", [&server.0])?;
                connection.run("DELETE FROM tools WHERE server = ?", [&server.0])?;
                connection.run("DELETE FROM tool_lists WHERE server = ?", [&server.0])?;
                connection.run("UPDATE sessions SET handle = NULL WHERE server = ?", [&server.0])
            }
            Change::TrustTools { server, tools } => {
                tools.iter().try_for_each(|tool| tool.write(connection, server))
            }
            Change::ToolList(list) => list.write(connection),
            Change::ServerEvent { server, at, kind } => self.event(server, None, *at, kind),
            Change::Session(session) => connection.run(
                "INSERT INTO sessions VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
                     endpoint = excluded.endpoint, handle = excluded.handle, agent = excluded.agent",
                params![
                    session.id.0,
                    session.server.0,
                    session.endpoint.0,
                    session.handle.as_ref().map(Stored),
                    session.agent.as_ref().map(Stored),
                ],
            ),
            Change::DeleteSession(id) => connection.run("DELETE FROM sessions WHERE id = ?", [&id.0]),
            Change::Keeper(keeper) => connection.run(
                "INSERT INTO keepers VALUES (NULL, ?, 0, ?) ON CONFLICT DO UPDATE SET record = excluded.record",
                params![keeper.id.as_str(), Stored(&**keeper)],
            ),
            Change::DeleteKeeper(id) => connection.run("DELETE FROM keepers WHERE id = ?", [id.as_str()]),
            Change::OfLine(line, change) => {
                let sql = "UPDATE keepers SET heard = max(heard, ?) WHERE id = ?";
                connection.run(sql, params![line.number.cast_signed(), line.keeper.as_str()])?;
                self.change(change, derived)
            }
            Change::Alive(at) => connection.run("UPDATE host SET last_alive = ?", [at.0]),
        }
    }

    fn finish(&mut self) -> Result<()> {
        for run in std::mem::take(&mut self.unwritten).into_values() {
            self.run(run, &Derived::default())?;
        }
        self.logged.iter().try_for_each(|run| logs::trim_log(self.connection, run))?;
        self.framed.iter().try_for_each(|run| logs::trim_frames(self.connection, run))?;
        self.server_logs.trim(self.connection)
    }

    fn run(&mut self, run: &'w Arc<Run>, derived: &Derived) -> Result<()> {
        self.unwritten.remove(&run.id);
        let saved = self.written.insert(&run.id, run).or_else(|| self.saved.get(&run.id));
        // A run that has ended may have been deleted since.
        let saved = saved.map(Arc::as_ref).filter(|saved| saved.outcome().is_none());
        let needs_measuring = saved.is_none_or(|saved| measures::has_changed(run, saved));
        let place =
            needs_measuring.then(|| measures::place_of(self.connection, &run.id)).transpose()?;
        let number = runs::write(self.connection, run, saved, derived.key)?;
        if let Some(place) = place {
            let result_bytes = derived.result.as_ref().map(Part::bytes_of_whole);
            measures::write(self.connection, run, number, place, result_bytes)?;
        }
        let text = derived.text.as_ref().filter(|_| self.has_index);
        text.map_or(Ok(()), |text| index::write(self.connection, number, run, text))
    }

    fn delete_run(&mut self, id: &RunId) -> Result<()> {
        if let Some(run) = self.unwritten.get(id).copied() {
            self.run(run, &Derived::default())?;
        }
        self.freed_much = true;
        let Some(place @ (_, number)) = runs::delete(self.connection, id)? else { return Ok(()) };
        measures::delete(self.connection, place)?;
        if self.has_index { index::remove(self.connection, number) } else { Ok(()) }
    }

    /// A library that could not be read is kept under another id, since the new one was begun
    /// empty.
    fn library(&self, library: &Library) -> Result<()> {
        let sql = "SELECT record FROM library WHERE id = 1";
        match self.connection.value::<Stored<Library>>(sql, []).optional() {
            Err(cause) if is_damage(&cause) => {
                let sql = "UPDATE library SET id = (SELECT max(id) + 1 FROM library) WHERE id = 1";
                self.connection.run(sql, [])?;
            }
            read => drop(read?),
        }
        approvals::forget_other_uses(self.connection, library)?;
        self.connection.run("INSERT OR REPLACE INTO library VALUES (1, ?)", [Stored(library)])
    }

    fn event(
        &mut self,
        server: &ServerId,
        run: Option<&'w RunId>,
        at: Timestamp,
        kind: &EventKind,
    ) -> Result<()> {
        let is_log = matches!(kind, EventKind::Log { .. });
        match (run, kind) {
            (Some(run), EventKind::Log { .. }) => drop(self.logged.insert(run)),
            (None, EventKind::Asked { input, .. }) => {
                self.connection.run("INSERT OR IGNORE INTO inputs (id) VALUES (?)", [&input.0])?;
            }
            _ => {}
        }
        approvals::note_use(self.connection, kind, at)?;
        if run.is_none() {
            self.server_logs.count_one_more(self.connection, server)?;
        }
        self.connection.run(
            "INSERT INTO events (server, run, at, is_log, kind) VALUES (?, ?, ?, ?, ?)",
            params![server.0, run.map(|run| &run.0), at.0, is_log, Stored(kind)],
        )
    }
}
