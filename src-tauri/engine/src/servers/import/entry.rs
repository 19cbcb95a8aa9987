//! One entry of another client's list, as our settings.

use std::path::{Path, PathBuf};

use serde_json::Value;
use url::Url;

use super::clients::Client;
use super::document::ADDRESS_KEYS;
use super::tokens::mark_tokens;
use super::variables::Variables;
use crate::model::{Limits, Millis, ProtocolChoice, ServerSettings, Setting, Transport};
use crate::servers::names::suggest_name;
use crate::servers::settings::tidy;
use crate::servers::template::env_reference;

/// The error is the reason why the entry cannot be used.
type Usable<T> = Result<T, String>;

/// Keys that would matter to the person if they went missing without a word.
const LEFT_BEHIND: [(&[&str], &str); 4] = [
    (&["trust", "autoApprove", "alwaysAllow"], "Its approvals are not carried over."),
    (
        &["includeTools", "excludeTools", "disabledTools", "enabled_tools", "disabled_tools"],
        "Its filter on tools is not carried over.",
    ),
    (&["oauth", "auth", "authProviderType"], "Its sign-in settings are not carried over."),
    (&["headersHelper"], "Its headersHelper is not carried over."),
];

pub struct Reader<'a> {
    pub entry: &'a Value,
    pub variables: Variables<'a>,
    pub notes: Vec<String>,
}

impl<'a> Reader<'a> {
    pub fn settings(&mut self, name: Option<&str>) -> Usable<ServerSettings> {
        let mut transport = self.transport()?;
        let name = name.map_or_else(|| suggest_name(&transport), str::to_owned);
        if is_own_proxy(&transport) {
            return Err("It is Taskwatch's own proxy for a server that is already here.".to_owned());
        }
        mark_tokens(&mut transport);
        let env_file = match (&transport, self.text("envFile")?) {
            (Transport::Stdio { .. }, Some(file)) => Some(self.variables.path(file)?),
            _ => None,
        };
        let settings = ServerSettings {
            env_file,
            roots: self.roots(),
            protocol: match self.text("protocolEra")? {
                Some("modern") => ProtocolChoice::Modern,
                Some("legacy") => ProtocolChoice::Legacy,
                _ if self.entry["type"] == "sse" => ProtocolChoice::Sse,
                _ => ProtocolChoice::Auto,
            },
            limits: Limits { timeout: self.timeout(), deadline: None },
            ..ServerSettings::new(name, transport)
        };
        for (keys, note) in LEFT_BEHIND {
            if keys.iter().any(|key| is_set(&self.entry[key])) {
                self.notes.push(note.to_owned());
            }
        }
        tidy(settings).map_err(|error| error.message)
    }

    fn transport(&mut self) -> Usable<Transport> {
        let kind = self.entry["type"].as_str().or(self.entry["transport"].as_str());
        let keys = match kind.map(|kind| kind.to_lowercase().replace(['-', '_'], "")).as_deref() {
            None => &ADDRESS_KEYS[..],
            Some("stdio" | "local") => &ADDRESS_KEYS[..1],
            Some("http" | "streamablehttp" | "sse" | "remote") => &ADDRESS_KEYS[1..],
            Some(_) => return Err(unsupported(kind.unwrap_or_default())),
        };
        match keys.iter().find(|key| is_set(&self.entry[key])) {
            Some(&"command") => self.process(),
            Some(key) => self.http(key),
            None if self.entry.get("settings").is_some() => {
                Err("A Zed extension starts it, and the file does not say how.".to_owned())
            }
            None => Err(match keys {
                ["command"] => "It has no command.",
                ["command", ..] => "It has neither a command nor a URL.",
                _ => "It has no URL.",
            }
            .to_owned()),
        }
    }

    fn http(&mut self, key: &str) -> Usable<Transport> {
        let url = self.variables.translate(self.text(key)?.unwrap_or_default(), &[])?;
        let scheme = url.split_once("://").map(|(scheme, _)| scheme.to_lowercase());
        if let Some(scheme @ ("ws" | "wss" | "unix" | "pipe")) = scheme.as_deref() {
            return Err(unsupported(scheme));
        }
        let entry = self.entry;
        let mut headers = self.pairs(entry, "headers")?;
        headers.extend(self.pairs(entry, "http_headers")?);
        for Setting { name, value, .. } in self.pairs(entry, "env_http_headers")? {
            headers.push(Setting::new(name, env_reference(&value)));
        }
        if let Some(name) = self.text("bearer_token_env_var")? {
            headers.push(Setting::new("Authorization", format!("Bearer {}", env_reference(name))));
        }
        Ok(Transport::Http { url, headers })
    }

    fn process(&mut self) -> Usable<Transport> {
        // Zed used to keep all three inside `command`.
        let (holder, key) = match &self.entry["command"] {
            nested @ Value::Object(_) => (nested, "path"),
            _ => (self.entry, "command"),
        };
        let mut env = self.pairs(holder, "env")?;
        let own: Vec<_> = env.iter().map(|setting| setting.name.clone()).collect();
        for passed in self.entry["env_vars"].as_array().into_iter().flatten() {
            let name = passed.as_str().or(passed["name"].as_str());
            let name = name.ok_or("Its env_vars must be a list of names.")?;
            env.insert(0, Setting::new(name, env_reference(name)));
        }

        let mut words = match (&holder[key], list(holder, "args")?) {
            (Value::String(line), args) if args.is_empty() && is_command_line(line) => {
                shell_words::split(line).map_err(|_| "A quote in its command is not closed.")?
            }
            (Value::String(command), args) => [vec![command.clone()], args].concat(),
            (Value::Array(_), args) => [list(holder, key)?, args].concat(),
            _ => return Err("Its command must be text.".to_owned()),
        };
        for word in &mut words {
            *word = self.variables.translate(word, &own)?;
        }
        let cwd = match self.text("cwd")? {
            Some(cwd) => Some(self.variables.path(cwd)?),
            None => self.variables.project.map(|project| project.display().to_string()),
        };
        let mut words = words.into_iter();
        let command = words.next().unwrap_or_default();
        Ok(Transport::Stdio { command, args: words.collect(), env, cwd })
    }

    fn pairs(&mut self, holder: &Value, key: &str) -> Usable<Vec<Setting>> {
        let pairs = match &holder[key] {
            Value::Null => return Ok(Vec::new()),
            Value::Object(pairs) => pairs,
            _ => return Err(format!("Its {key} must be an object of names and values.")),
        };
        let mut settings = Vec::new();
        for (name, value) in pairs {
            if value.is_null() {
                self.notes.push(format!("{name} is null, and is left out."));
                continue;
            }
            let value =
                scalar(value).ok_or_else(|| format!("{name} in its {key} must be text."))?;
            let bare = value.strip_prefix('$').filter(|name| is_conventional_variable(name));
            if let Some(bare) = bare.filter(|_| self.variables.client.is_none()) {
                let reference = env_reference(bare);
                self.notes.push(format!(
                    "{name} is taken as plain text. If it means a variable, write {reference}."
                ));
            }
            settings.push(Setting::new(name, self.variables.translate(&value, &[])?));
        }
        Ok(settings)
    }

    fn timeout(&mut self) -> Option<Millis> {
        let unit = self.variables.client.and_then(Client::timeout_unit);
        let keys =
            [("tool_timeout_sec", Some(1e3)), ("requestTimeout", Some(1.0)), ("timeout", unit)];
        let (key, unit) = keys.into_iter().find(|(key, _)| !self.entry[key].is_null())?;
        let amount = scalar(&self.entry[key]).and_then(|text| text.trim().parse::<f64>().ok());
        let (timeout, note) = match (amount.filter(|it| it.is_finite() && *it > 0.0), unit) {
            (Some(amount), Some(unit)) => {
                let timeout = Millis((amount * unit).ceil() as u64);
                let span = humantime::format_duration(timeout.into());
                (Some(timeout), format!("Its calls time out after {span} of silence."))
            }
            (Some(amount), None) => {
                let why = "some clients mean seconds, others milliseconds";
                (None, format!("Its timeout of {amount} is left out: {why}."))
            }
            (None, _) => (None, format!("Its {key} is not a positive number, and is left out.")),
        };
        self.notes.push(note);
        timeout
    }

    fn roots(&mut self) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for root in self.entry["roots"].as_array().into_iter().flatten() {
            let uri = root.as_str().or(root["uri"].as_str()).unwrap_or_default();
            let path = Url::parse(uri).ok().and_then(|url| url.to_file_path().ok());
            match path.unwrap_or_else(|| uri.into()) {
                folder if folder.is_absolute() && folder.is_dir() => folders.push(folder),
                _ => self.notes.push(format!("Its root {uri} is no folder here, and is left out.")),
            }
        }
        folders
    }

    fn text(&self, key: &str) -> Usable<Option<&'a str>> {
        match &self.entry[key] {
            Value::Null => Ok(None),
            Value::String(text) => Ok(Some(text.trim()).filter(|text| !text.is_empty())),
            _ => Err(format!("Its {key} must be text.")),
        }
    }
}

/// Some clients take the arguments in `command` too. A path with a space in it is not that.
fn is_command_line(command: &str) -> bool {
    let command = command.trim();
    command.split_once(' ').is_some_and(|(first, rest)| {
        !first.contains(['/', '\\', '$'])
            || Path::new(first).is_file()
            || rest.starts_with('-') && !rest.starts_with("- ")
    })
}

fn is_conventional_variable(name: &str) -> bool {
    name.contains('_') && name.chars().all(|it| it.is_ascii_uppercase() || it == '_')
}

fn list(holder: &Value, key: &str) -> Usable<Vec<String>> {
    let texts = match &holder[key] {
        Value::Null => Some(Vec::new()),
        Value::Array(items) => items.iter().map(scalar).collect(),
        _ => None,
    };
    texts.ok_or_else(|| format!("Its {key} must be a list of texts."))
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn is_set(value: &Value) -> bool {
    !(value.is_null()
        || value == false
        || value == ""
        || value.as_array().is_some_and(Vec::is_empty))
}

fn unsupported(transport: &str) -> String {
    format!("Its transport is {transport}. Taskwatch reaches servers by stdio, HTTP and SSE.")
}

/// Also behind a wrapper, such as `env`, `ssh` or `sh -c`.
fn is_own_proxy(transport: &Transport) -> bool {
    let Transport::Stdio { command, args, .. } = transport else { return false };
    let words = [command].into_iter().chain(args).flat_map(|text| text.split_whitespace());
    let words: Vec<_> = words.map(|word| word.trim_matches(['"', '\'']).to_lowercase()).collect();
    let is_ours = |word: &str| {
        let program = word.rsplit(['/', '\\']).next().unwrap_or(word);
        program.split(['.', '_']).next() == Some("taskwatch")
    };
    words.windows(2).any(|pair| is_ours(&pair[0]) && pair[1] == "proxy")
}
