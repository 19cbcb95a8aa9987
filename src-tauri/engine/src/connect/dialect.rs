//! How each agent's entry starts the proxy, waits for long work and skips the agent's own prompt.

use serde_json::{Map, Value, json};

use crate::model::AgentKind::{self, *};
use crate::model::ProxyLaunch;

/// The keys that say how a server is reached. Taskwatch takes them over, and all others stay.
pub const LAUNCH_KEYS: [&str; 21] = [
    "type",
    "transport",
    "transportType",
    "command",
    "args",
    "cwd",
    "env",
    "environment",
    "env_vars",
    "envFile",
    "url",
    "httpUrl",
    "serverUrl",
    "headers",
    "http_headers",
    "env_http_headers",
    "bearer_token_env_var",
    "auth",
    "oauth",
    "oauth_resource",
    "scopes",
];
const SIGN_IN_KEYS: [&str; 4] = ["auth", "oauth", "oauth_resource", "scopes"];
/// These keys ask for what only the agent itself can do, so an entry that has one is left alone.
const UNMOVABLE_KEYS: [&str; 4] = ["headersHelper", "authProviderType", "sandboxEnabled", "dev"];

/// Codex hands a server few variables, and a host that the proxy starts needs these.
const DESKTOP_VARIABLES: [&str; 5] =
    ["DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"];
const DAY_IN_SECONDS: u64 = 24 * 3600;

type Entry = Map<String, Value>;

/// `variables` are those that the server's settings read from the agent.
pub fn route(
    agent: AgentKind,
    entry: &mut Entry,
    launch: &ProxyLaunch,
    server: &str,
    variables: &[String],
) {
    let mut args = vec!["proxy"];
    args.extend(server.starts_with('-').then_some("--"));
    args.push(server);
    let command = launch.command.to_string_lossy();
    let mut env = Map::new();
    env.extend(launch.home.iter().map(|it| ("TASKWATCH_HOME".into(), it.to_string_lossy().into())));
    let variables = variables.iter().map(String::as_str).filter(|name| *name != "HOME");

    let mut ours = Map::new();
    if agent == Opencode {
        args.insert(0, &command);
        ours.extend([("type".into(), json!("local")), ("command".into(), json!(args))]);
    } else {
        let has_type = entry.contains_key("type") && agent != Codex;
        ours.extend(has_type.then(|| ("type".into(), json!("stdio"))));
        ours.extend([("command".into(), json!(command)), ("args".into(), json!(args))]);
    }
    match agent {
        // Gemini withholds the variables that are named like secrets, unless the entry names them.
        Gemini => env.extend(variables.map(|name| (name.to_owned(), json!(format!("${name}"))))),
        Codex => {
            let mut passed =
                entry.get("env_vars").and_then(Value::as_array).cloned().unwrap_or_default();
            for name in variables.chain(DESKTOP_VARIABLES) {
                if !passed.iter().any(|it| it == name || it["name"] == name) {
                    passed.push(name.into());
                }
            }
            ours.insert("env_vars".into(), passed.into());
        }
        _ => {}
    }
    if !env.is_empty() {
        ours.insert(if agent == Opencode { "environment" } else { "env" }.into(), env.into());
    }
    entry.retain(|key, _| ours.contains_key(key) || !LAUNCH_KEYS.contains(&key.as_str()));
    entry.extend(ours);
}

/// Raises the entry's timeout to a day, and returns whether it was lower. Where an agent has no
/// limit of its own that a heartbeat would not reset, only one that the entry sets is raised.
pub fn raise_timeout(agent: AgentKind, entry: &mut Entry) -> bool {
    let (key, day) = match agent {
        Codex => ("tool_timeout_sec", DAY_IN_SECONDS),
        Gemini => ("timeout", DAY_IN_SECONDS * 1000),
        ClaudeCode | Opencode if entry.contains_key("timeout") => {
            ("timeout", DAY_IN_SECONDS * 1000)
        }
        _ => return false,
    };
    let is_lower = entry.get(key).and_then(Value::as_f64).is_none_or(|limit| limit < day as f64);
    if is_lower {
        entry.insert(key.into(), day.into());
    }
    is_lower
}

/// The key and value with which an entry skips the agent's own prompt.
pub fn prompt_switch(agent: AgentKind) -> Option<(&'static str, Value)> {
    match agent {
        Codex => Some(("default_tools_approval_mode", json!("approve"))),
        Gemini => Some(("trust", json!(true))),
        _ => None,
    }
}

/// The item of Claude Code's `permissions.allow` for every tool of an entry.
pub fn claudes_rule(name: &str) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || it == '-';
    let name = name.replace(|it| !is_plain(it), "_");
    // Two underscores end a server's name, so the short form would name another server's tool.
    let is_ambiguous = name.contains("__") || name.ends_with('_');
    format!("mcp__{name}{}", if is_ambiguous { "__*" } else { "" })
}

pub fn has_sign_in_settings(entry: &Value) -> bool {
    SIGN_IN_KEYS.iter().any(|key| is_on(&entry[key]))
}

pub fn unmovable_key(entry: &Value) -> Option<&'static str> {
    UNMOVABLE_KEYS.into_iter().find(|key| is_on(&entry[key]))
}

/// Whether the agent would take part of the text for a variable.
pub fn would_expand(agent: AgentKind, text: &str) -> bool {
    match agent {
        ClaudeDesktop | Codex => false,
        Gemini => text.contains('$'),
        Opencode => text.contains("{env:") || text.contains("{file:"),
        ClaudeCode | Cursor | Vscode => text.contains("${"),
    }
}

fn is_on(value: &Value) -> bool {
    !matches!(value, Value::Null | Value::Bool(false))
}
