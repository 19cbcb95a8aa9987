//! The servers in a file that is known to be one agent's, each with its place in that file.

use std::path::Path;

use serde_json::Value;

use super::clients::Places;
use super::document::{self, Listed};
use super::entry::is_taskwatch;
use super::switches::Switches;
use super::{Candidate, require_few_entries};
use crate::model::{AgentFiles, AgentKind, Result};

pub struct AgentsEntry {
    pub name: String,
    pub pointer: String,
    pub candidate: Candidate,
}

/// Blocks, since other files can switch an entry off.
pub fn entries_of(files: &AgentFiles, path: &Path, document: &Value) -> Result<Vec<AgentsEntry>> {
    let roots: &[&str] = match files.agent {
        AgentKind::ClaudeCode => &["/mcpServers/", "/projects/"],
        AgentKind::ClaudeDesktop | AgentKind::Cursor | AgentKind::Gemini => &["/mcpServers/"],
        AgentKind::Codex => &["/mcp_servers/"],
        AgentKind::Opencode => &["/mcp/"],
        AgentKind::Vscode => &["/servers/", "/mcp/servers/", "/mcp.servers/"],
    };
    let mut listed = document::listed(document);
    listed.retain(|it| roots.iter().any(|root| it.pointer.starts_with(root)));
    require_few_entries(listed.len(), &path.display().to_string())?;
    let places = Places::from_env();
    let mut switches = Switches::new(&places, None);
    let read = |mut listed: Listed<'_>| {
        listed.client = Some(files.agent.into());
        listed.project = listed.project.or_else(|| files.project.clone());
        let is_off = switches.is_off(&listed, document, Some(path));
        let candidate = Candidate::read(&listed, Some(path), is_off);
        AgentsEntry { name: listed.name.unwrap_or_default(), pointer: listed.pointer, candidate }
    };
    Ok(listed.into_iter().map(read).collect())
}

/// The server that an entry starts the proxy for, if it does that and nothing else.
pub fn proxied_server(entry: &Value) -> Option<&str> {
    let words = [&entry["command"], &entry["args"]].into_iter().flat_map(|part| match part {
        Value::Array(words) => words.as_slice(),
        word => std::slice::from_ref(word),
    });
    match words.filter_map(Value::as_str).collect::<Vec<_>>()[..] {
        [program, "proxy", server] | [program, "proxy", "--", server] if is_taskwatch(program) => {
            Some(server)
        }
        _ => None,
    }
}
