//! Seeded tests of the readers of settings, and the signs from which their inputs are made.

mod files;
mod pasted_lines;
mod references;
mod secrets;

use crate::model::Transport;

const REFERENCES: &[&str] = &[
    "${",
    "}",
    "$",
    "{",
    ":",
    ":-",
    "env:",
    "file:",
    "secret:",
    "input:",
    "marked:",
    "env",
    "A",
    " ",
    "é",
    "workspaceFolder",
    "userHome",
    "{env:",
    "%",
];
const SHELL: &[&str] = &[
    " ", "'", "\"", "\\", "$", "${", "}", "A", "=", "~", "/", "|", "&&", "`", "\n", "é", "env ",
    "http://", "-", ":-", "#",
];
const DOCUMENTS: &[&str] = &[
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    "\"",
    "'",
    "=",
    "\n",
    "\r",
    "//",
    "/*",
    "#",
    "```",
    "\u{a0}",
    "\u{feff}",
    "\"mcpServers\"",
    "\"command\"",
    "\"url\"",
    "[mcp_servers.a]",
    "command",
    "\"x\"",
    "é",
];

fn command(command: String, args: Vec<String>) -> Transport {
    Transport::Stdio { command, args, env: Vec::new(), cwd: None }
}
