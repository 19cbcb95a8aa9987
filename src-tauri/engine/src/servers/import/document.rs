//! Reads a client's settings, whole or as a fragment, and finds the servers in them.

use std::borrow::Cow;
use std::path::PathBuf;

use jsonc_parser::tokens::Token;
use serde_json::Value;
use taskwatch_shared::files::parse_jsonc;

use super::clients::Client;
use super::fields::Fields;
use crate::model::pointer_below as below;

pub const ADDRESS_KEYS: [&str; 4] = ["command", "httpUrl", "serverUrl", "url"];

/// The keys under which servers are listed, each with its client if only one uses that key.
const ROOTS: [(&str, Option<Client>); 6] = [
    ("/mcpServers", None),
    ("/servers", Some(Client::VsCode)),
    ("/mcp/servers", Some(Client::VsCode)),
    ("/mcp.servers", Some(Client::VsCode)),
    ("/context_servers", Some(Client::Zed)),
    ("/mcp_servers", Some(Client::Codex)),
];

pub struct Listed<'a> {
    pub name: Option<String>,
    pub entry: Cow<'a, Value>,
    /// The JSON Pointer to the entry, for one that is listed under a root key.
    pub pointer: String,
    pub client: Option<Client>,
    pub project: Option<PathBuf>,
    /// The declarations of the values that it may ask for, as VS Code writes them.
    pub inputs: Cow<'a, [Value]>,
    pub notes: Vec<String>,
    /// Why the entry cannot be used, if that is known before it is read.
    pub unusable: Option<String>,
}

impl<'a> Listed<'a> {
    pub fn new(name: Option<&str>, entry: Cow<'a, Value>) -> Self {
        let (name, inputs) = (name.map(str::to_owned), Cow::default());
        Self {
            name,
            entry,
            pointer: String::new(),
            client: None,
            project: None,
            inputs,
            notes: vec![],
            unusable: None,
        }
    }

    fn within(document: &'a Value, name: Option<&str>, entry: &'a Value) -> Self {
        let declared = ["/inputs", "/mcp/inputs", "/mcp.inputs"];
        let inputs = declared.iter().find_map(|at| document.pointer(at)?.as_array());
        let is_opencodes =
            entry["type"] == "remote" || entry["type"] == "local" && entry["command"].is_array();
        Self {
            client: is_opencodes.then_some(Client::Opencode),
            inputs: inputs.map(Cow::from).unwrap_or_default(),
            ..Self::new(name, Cow::Borrowed(entry))
        }
    }
}

/// The error gives the place and the cause, and none of the text, which may hold a secret.
pub fn parse(text: &str) -> Result<Value, String> {
    let text = normalized(text);
    if is_toml(&text) { parse_toml(&text) } else { parse_json(&text) }
}

/// The text as a parser can take it. Every line keeps its number, and ends in a line feed.
pub fn normalized(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // A README's code fences are emptied, not removed, so that lines keep their numbers.
    let unfenced = |line: String| if line.trim().starts_with("```") { String::new() } else { line };
    text.lines().map(plain_spaces).map(unfenced).map(|line| line + "\n").collect()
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

pub fn parse_toml(text: &str) -> Result<Value, String> {
    toml::from_str(text).map_err(|cause| {
        let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let column = before.chars().rev().take_while(|it| *it != '\n').count() + 1;
        at(before.matches('\n').count() + 1, column, cause.message())
    })
}

pub fn parse_json(text: &str) -> Result<Value, String> {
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
        // In opencode's list, `servers` may be the name of a server.
        let is_list = document.pointer(root).is_some_and(|servers| !servers["type"].is_string());
        let servers = named(document, root).into_iter().filter(|_| is_list);
        found.extend(servers.map(|it| Listed { client: it.client.or(client), ..it }));
    }
    found.extend(opencodes(document));
    for (folder, _) in document["projects"].as_object().into_iter().flatten() {
        let servers = named(document, &(below("/projects", folder) + "/mcpServers")).into_iter();
        let client = Some(Client::ClaudeCode);
        found.extend(servers.map(|it| Listed { client, project: Some(folder.into()), ..it }));
    }
    found
}

/// VS Code and Gemini keep other settings under the same key, with no server among them.
fn opencodes(document: &Value) -> Vec<Listed<'_>> {
    let is_server = |entry: &Value| entry["type"].is_string() || address_key(entry).is_some();
    let entries: Vec<_> = named(document, "/mcp")
        .into_iter()
        .filter(|it| it.entry.is_object() && !is_override(&it.entry))
        .filter(|it| it.name.as_deref() != Some("servers") || it.entry["type"].is_string())
        .map(|it| Listed { client: Some(Client::Opencode), ..it })
        .collect();
    if entries.iter().any(|it| is_server(&it.entry)) { entries } else { Vec::new() }
}

/// The servers of a fragment that has no root key, and perhaps not even a name.
pub fn unlisted(document: &Value) -> Vec<Listed<'_>> {
    if address_key(document).is_some() {
        return vec![Listed::within(document, document["name"].as_str(), document)];
    }
    let mut found: Vec<_> =
        named(document, "").into_iter().filter(|it| it.entry.is_object()).collect();
    // What has a name of its own is a manifest, whose URLs lead to its repository and its authors.
    if document["name"].is_string() {
        found.retain(|it| address_key(&it.entry).is_some_and(|key| key != "url"));
    }
    if found.iter().any(|it| address_key(&it.entry).is_some()) { found } else { Vec::new() }
}

/// An entry with which an opencode project switches a server that is listed elsewhere.
pub fn is_override(entry: &Value) -> bool {
    entry["enabled"].is_boolean() && address_key(entry).is_none()
}

fn address_key(entry: &Value) -> Option<&'static str> {
    let fields = Fields::of(entry);
    ADDRESS_KEYS.into_iter().find(|key| !fields.peek(key).is_null())
}

fn named<'a>(document: &'a Value, root: &str) -> Vec<Listed<'a>> {
    let entries = document.pointer(root).and_then(Value::as_object).into_iter().flatten();
    let listed = |(name, entry): (&String, _)| Listed {
        pointer: below(root, name),
        ..Listed::within(document, Some(name), entry)
    };
    entries.map(listed).collect()
}
