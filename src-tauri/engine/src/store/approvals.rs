//! What approving agents' calls keeps beside the library: the tools that are trusted, and when each
//! policy and rule was last used.

use std::collections::HashMap;

use rusqlite::{Connection, Result, params};

use super::Reader;
use super::runs::COLUMNS;
use super::sql::Sql;
use crate::model::{EventKind, Library, Run, ServerId, Timestamp, Tool, ToolTerms};

/// How far back in a server's history a tool's recent calls are looked for.
const MOST_RUNS_SEARCHED: u32 = 2000;

#[derive(Debug, Clone)]
pub struct TrustedTool {
    name: String,
    terms: ToolTerms,
    trust: Trust,
}

/// How a tool's terms join those that are trusted already.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    IfFirst,
    Instead,
    /// Two checkouts of a server may each have their own terms, and neither displaces the other.
    AsWell,
}

impl TrustedTool {
    pub fn new(tool: &Tool, trust: Trust) -> Self {
        Self { name: tool.name.clone(), terms: ToolTerms::of(tool), trust }
    }

    pub(super) fn write(&self, connection: &Connection, server: &ServerId) -> Result<()> {
        let values = params![server.0, self.name, self.terms.0];
        if self.trust == Trust::Instead {
            connection
                .run("DELETE FROM tools WHERE server = ? AND name = ? AND terms <> ?", values)?;
        }
        let sql = "INSERT INTO tools SELECT NULL, id, ?2, ?3 FROM servers WHERE id = ?1 AND NOT EXISTS
                       (SELECT 1 FROM tools WHERE server = ?1 AND name = ?2 AND (?4 OR terms = ?3))";
        connection.run(sql, &*[values, params![self.trust == Trust::IfFirst]].concat())
    }
}

pub(super) fn note_use(connection: &Connection, event: &EventKind, at: Timestamp) -> Result<()> {
    let id = match event {
        EventKind::Decided { policy: Some(policy), .. } => &policy.0,
        EventKind::Answered { rule: Some(rule), .. } => &rule.0,
        _ => return Ok(()),
    };
    connection.run("INSERT OR REPLACE INTO uses VALUES (?, ?)", params![id, at.0])
}

pub(super) fn forget_other_uses(connection: &Connection, library: &Library) -> Result<()> {
    let (policies, rules) = (library.policies.iter(), library.rules.iter());
    let ids = policies.map(|it| it.id.0.as_str()).chain(rules.map(|it| it.id.0.as_str()));
    let sql = "DELETE FROM uses WHERE id NOT IN (SELECT value FROM json_each(?))";
    connection.run(sql, [ids.collect::<serde_json::Value>().to_string()])
}

impl Reader<'_> {
    /// Oldest first.
    pub fn trusted_terms(&self, server: &ServerId, tool: &str) -> Result<Vec<ToolTerms>> {
        let sql = "SELECT terms FROM tools WHERE server = ? AND name = ? ORDER BY number";
        self.connection.all(sql, params![server.0, tool], |row| row.get(0).map(ToolTerms))
    }

    /// By the id of the policy or rule.
    pub fn last_uses(&self) -> Result<HashMap<String, Timestamp>> {
        let read = |row: &rusqlite::Row<'_>| Ok((row.get(0)?, Timestamp(row.get(1)?)));
        Ok(self.connection.all("SELECT id, at FROM uses", [], read)?.into_iter().collect())
    }

    /// Newest first.
    pub fn agents_calls(&self, server: &ServerId, tool: &str, limit: u32) -> Result<Vec<Run>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM (SELECT * FROM runs WHERE server = ? ORDER BY number DESC LIMIT ?)
             WHERE client NOTNULL AND CASE WHEN json_valid(record) THEN record ->> '$.call.tool' END = ?
             ORDER BY number DESC"
        );
        self.whole_runs(&sql, params![server.0, MOST_RUNS_SEARCHED, tool], Some(limit))
    }
}
