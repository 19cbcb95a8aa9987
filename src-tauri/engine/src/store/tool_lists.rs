//! Each server's tools as it last listed them, and as they were before their latest change.

use rusqlite::{Connection, Result, Row, params};
use serde_json::Value;

use super::Reader;
use super::sql::Sql;
use crate::model::{ServerId, Timestamp, Tool};

#[derive(Debug, Clone)]
pub struct ToolList {
    server: ServerId,
    declarations: String,
    at: Timestamp,
    /// It may be of another version of the server, as in an agent's folder, so it only fills a gap.
    is_stand_in: bool,
}

impl ToolList {
    pub fn new(server: ServerId, tools: &[Tool], at: Timestamp, is_stand_in: bool) -> Self {
        let mut tools = Vec::from_iter(tools);
        tools.sort_by_key(|tool| &tool.name);
        let declarations = Vec::from_iter(tools.iter().map(|tool| tool.declaration.as_str()));
        Self { server, declarations: format!("[{}]", declarations.join(",")), at, is_stand_in }
    }

    pub(super) fn write(&self, connection: &Connection) -> Result<()> {
        let sql = "INSERT INTO tool_lists SELECT id, ?2, NULL, NULL FROM servers WHERE id = ?1
                   ON CONFLICT DO UPDATE SET earlier = tools, tools = ?2, changed_at = ?3
                   WHERE tools <> ?2 AND NOT ?4";
        connection.run(sql, params![self.server.0, self.declarations, self.at.0, self.is_stand_in])
    }
}

/// A server's tools before and after their latest change, and its time.
pub type LatestChange = (Vec<Tool>, Vec<Tool>, Timestamp);

impl Reader<'_> {
    /// With no `server`, gives the tools of every server.
    pub fn known_tools(&self, server: Option<&ServerId>) -> Result<Vec<(ServerId, Vec<Tool>)>> {
        let sql = "SELECT server, tools FROM tool_lists WHERE server = coalesce(?, server)";
        let read = |row: &Row<'_>| Ok((ServerId(row.get(0)?), tools_at(row, 1)?));
        self.readable("The tools of server", sql, params![server.map(|it| &it.0)], None, read)
    }

    pub fn latest_tool_change(&self, server: &ServerId) -> Result<Option<LatestChange>> {
        let sql = "SELECT server, earlier, tools, changed_at FROM tool_lists
                   WHERE server = ? AND earlier NOTNULL";
        let read =
            |row: &Row<'_>| Ok((tools_at(row, 1)?, tools_at(row, 2)?, Timestamp(row.get(3)?)));
        Ok(self.readable("The tools of server", sql, params![server.0], None, read)?.pop())
    }
}

/// A list that cannot be read counts as empty, until the server's next listing replaces it.
fn tools_at(row: &Row<'_>, column: usize) -> Result<Vec<Tool>> {
    let listed: Vec<Value> =
        serde_json::from_str(&row.get::<_, String>(column)?).unwrap_or_default();
    Ok(listed.iter().filter_map(Tool::from_declaration).collect())
}
