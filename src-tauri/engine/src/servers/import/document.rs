//! Reads a client's settings, whole or as a fragment, and finds the servers in them.

use std::path::PathBuf;

use jsonc_parser::tokens::Token;
use serde_json::{Map, Value};

use super::clients::Client;
use crate::servers::files::parse_jsonc;

pub const ADDRESS_KEYS: [&str; 4] = ["command", "httpUrl", "serverUrl", "url"];

/// Where servers are listed, and the client that this gives away.
const ROOTS: [(&str, Option<Client>); 6] = [
    ("/mcpServers", None),
    ("/servers", Some(Client::VsCode)),
    ("/mcp/servers", Some(Client::VsCode)),
    ("/mcp.servers", Some(Client::VsCode)),
    ("/context_servers", Some(Client::Zed)),
    ("/mcp_servers", Some(Client::Codex)),
];

pub struct Listed<'a> {
    pub name: Option<&'a str>,
    pub entry: &'a Value,
    pub client: Option<Client>,
    pub project: Option<PathBuf>,
}

/// The error gives the place and the cause, and none of the text, which may hold a secret.
pub fn parse(text: &str) -> Result<Value, String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // A README's code fences are emptied, not removed, so that lines keep their numbers.
    let unfenced = |line: String| if line.trim().starts_with("```") { String::new() } else { line };
    let text = text.lines().map(plain_spaces).map(unfenced).collect::<Vec<_>>().join("\n");
    if is_toml(&text) { parse_toml(&text) } else { parse_json(&text) }
}

/// Web pages pad with no-break spaces, and joined files have a byte order mark inside. What is in
/// quotes stays.
fn plain_spaces(line: &str) -> String {
    let (mut quote, mut is_escaped) = (None, false);
    let plain = |letter: char| {
        match (quote, letter) {
            (None, '\u{feff}') => return None,
            (None, _) if letter.is_whitespace() && !letter.is_ascii() => return Some(' '),
            (None, '"' | '\'') => quote = Some(letter),
            (Some(open), _) if letter == open && !is_escaped => quote = None,
            _ => {}
        }
        is_escaped = quote == Some('"') && letter == '\\' && !is_escaped;
        Some(letter)
    };
    line.chars().filter_map(plain).collect()
}

fn is_toml(text: &str) -> bool {
    let first = text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default();
    let starts_with_word = |text: &str| text.trim_start().starts_with(char::is_alphabetic);
    first.starts_with('#')
        || first.strip_prefix('[').is_some_and(starts_with_word)
        || starts_with_word(first) && first.contains('=')
}

fn parse_toml(text: &str) -> Result<Value, String> {
    toml::from_str(text).map_err(|cause| {
        let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let column = before.chars().rev().take_while(|it| *it != '\n').count() + 1;
        at(before.matches('\n').count() + 1, column, cause.message())
    })
}

fn parse_json(text: &str) -> Result<Value, String> {
    let text = text.trim_end().trim_end_matches(',');
    let mut scanner = jsonc_parser::Scanner::new(text, &Default::default());
    let lacks_braces = loop {
        match scanner.scan() {
            Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) => {}
            first => break matches!(first, Ok(Some(Token::String(_)))),
        }
    };
    let whole = if lacks_braces { format!("{{\n{text}\n}}") } else { text.to_owned() };
    parse_jsonc(&whole).map(Option::unwrap_or_default).map_err(|cause| {
        let line = cause.line_display().saturating_sub(lacks_braces.into()).max(1);
        at(line, cause.column_display(), &cause.kind().to_string())
    })
}

fn at(line: usize, column: usize, cause: &str) -> String {
    format!("line {line}, column {column}: {}", cause.trim_end_matches('.'))
}

/// The servers under any client's root key.
pub fn listed(document: &Value) -> Vec<Listed<'_>> {
    let mut found = Vec::new();
    for (root, client) in ROOTS {
        found.extend(named(document.pointer(root).and_then(Value::as_object), client, None));
    }
    for (folder, project) in document["projects"].as_object().into_iter().flatten() {
        let servers = project["mcpServers"].as_object();
        found.extend(named(servers, Some(Client::ClaudeCode), Some(folder.into())));
    }
    found
}

/// The servers of a fragment that has no root key, and perhaps not even a name.
pub fn unlisted(document: &Value) -> Vec<Listed<'_>> {
    let is_server = |entry: &Value| ADDRESS_KEYS.iter().any(|key| entry.get(key).is_some());
    if is_server(document) {
        let name = document["name"].as_str();
        return vec![Listed { name, entry: document, client: None, project: None }];
    }
    let mut found = named(document.as_object().filter(|it| it.values().any(is_server)), None, None);
    found.retain(|listed| listed.entry.is_object());
    found
}

/// VS Code's declarations of the values that it asks for.
pub fn inputs(document: &Value) -> &[Value] {
    let declared = ["/inputs", "/mcp/inputs", "/mcp.inputs"];
    declared.iter().find_map(|at| document.pointer(at)?.as_array()).map_or(&[], Vec::as_slice)
}

fn named(
    servers: Option<&Map<String, Value>>,
    client: Option<Client>,
    project: Option<PathBuf>,
) -> Vec<Listed<'_>> {
    let entries = servers.into_iter().flatten();
    entries
        .map(|(name, entry)| Listed { name: Some(name), entry, client, project: project.clone() })
        .collect()
}
