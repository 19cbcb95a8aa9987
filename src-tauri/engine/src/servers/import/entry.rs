//! One entry of another client's list, as our settings.

use std::path::{Path, PathBuf};

use serde_json::Value;
use url::Url;

use super::clients::Client;
use super::document::ADDRESS_KEYS;
use super::fields::{Fields, is_set, scalar};
use super::tokens::mark_tokens;
use super::variables::{Place, Variables};
use crate::model::{Limits, Millis, ProtocolChoice, ServerSettings, Setting, Transport};
use crate::servers::command_words::split_imported_command;
use crate::servers::names::suggest_name;
use crate::servers::settings::tidy;
use crate::servers::template::{
    HOME, LAUNCH_PATH, env_reference, optional_env_reference, templates, uses_project,
};

/// The error is the reason why the entry cannot be used.
type Usable<T> = Result<T, String>;

/// Keys that we know and have no use for.
const LEFT_BEHIND: [(&[&str], &str); 4] = [
    (&["trust", "autoApprove", "alwaysAllow"], "Its approvals are not carried over."),
    (
        &["includeTools", "excludeTools", "disabledTools", "enabled_tools", "disabled_tools"],
        "Its filter on tools is not carried over.",
    ),
    (
        &["oauth", "oauthClient", "auth", "authProviderType"],
        "Its sign-in settings are not carried over.",
    ),
    (&["headersHelper"], "Its headersHelper is not carried over."),
];

pub struct EntryReader<'a> {
    pub fields: Fields<'a>,
    pub variables: Variables<'a>,
    pub notes: Vec<String>,
}

impl EntryReader<'_> {
    pub fn is_switched_off(&mut self) -> bool {
        let (disabled, enabled) = (self.fields.read("disabled"), self.fields.read("enabled"));
        disabled == true || enabled == false
    }

    pub fn settings(&mut self, name: Option<&str>) -> Usable<ServerSettings> {
        let kind = ["type", "transport", "transportType"].map(|key| self.fields.read(key));
        let kind =
            kind.into_iter().filter_map(Value::as_str).map(str::trim).find(|it| !it.is_empty());
        let mut transport = self.transport(kind)?;
        let name = name.map_or_else(|| suggest_name(&transport), str::to_owned);
        if is_own_proxy(&transport) {
            return Err("It is Taskwatch's own proxy for a server that is already here.".to_owned());
        }
        let is_process = matches!(transport, Transport::Stdio { .. });
        let has_project = is_process || templates(&mut transport).iter().any(|it| uses_project(it));
        mark_tokens(&mut transport);
        let env_file = if is_process { self.path("envFile")? } else { None };
        let settings = ServerSettings {
            env_file,
            project: self.variables.project().filter(|_| has_project),
            roots: self.roots(),
            protocol: match self.fields.text("protocolEra")? {
                Some("modern") => ProtocolChoice::Modern,
                Some("legacy") => ProtocolChoice::Legacy,
                _ if kind == Some("sse") => ProtocolChoice::Sse,
                _ => ProtocolChoice::Auto,
            },
            limits: Limits { timeout: self.timeout(), deadline: None },
            ..ServerSettings::new(name, transport)
        };
        self.note_what_is_left(&settings.name);
        tidy(settings).map_err(|error| error.message)
    }

    fn note_what_is_left(&mut self, name: &str) {
        for (keys, note) in LEFT_BEHIND {
            let values: Vec<_> = keys.iter().map(|key| self.fields.read(key)).collect();
            if values.into_iter().any(is_set) {
                self.notes.push(note.to_owned());
            }
        }
        let mut unread = self.fields.unread();
        unread.retain(|key| *key != "name" || self.fields.peek(key) != name);
        self.notes.extend(match unread[..] {
            [] => None,
            [key] => Some(format!("Its key {key} is not understood, and is left out.")),
            _ => Some(format!(
                "Its keys {} are not understood, and are left out.",
                unread.join(", ")
            )),
        });
    }

    fn transport(&mut self, kind: Option<&str>) -> Usable<Transport> {
        let keys = match kind.map(|kind| kind.to_lowercase().replace(['-', '_'], "")).as_deref() {
            None => &ADDRESS_KEYS[..],
            Some("stdio" | "local") => &ADDRESS_KEYS[..1],
            Some("http" | "streamablehttp" | "sse" | "remote") => &ADDRESS_KEYS[1..],
            Some(_) => return Err(unsupported(kind.unwrap_or_default())),
        };
        match keys.iter().find(|key| is_set(self.fields.peek(key))) {
            Some(&"command") => self.process(),
            Some(key) => self.http(key),
            None if !self.fields.peek("settings").is_null() => {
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
        let url = self.variables.url(self.fields.text(key)?.unwrap_or_default())?;
        let scheme = url.split_once("://").map(|(scheme, _)| scheme.to_lowercase());
        if let Some(scheme @ ("ws" | "wss" | "unix" | "pipe")) = scheme.as_deref() {
            return Err(unsupported(scheme));
        }
        let mut headers = self.pairs("headers")?;
        headers.extend(self.pairs("http_headers")?);
        for Setting { name, value, .. } in self.pairs("env_http_headers")? {
            headers.push(Setting::new(name, optional_env_reference(&value)));
        }
        if let Some(name) = self.fields.text("bearer_token_env_var")? {
            headers.push(Setting::new("Authorization", format!("Bearer {}", env_reference(name))));
        }
        Ok(Transport::Http { url, headers })
    }

    fn process(&mut self) -> Usable<Transport> {
        let mut env = [self.pairs("env")?, self.pairs("environment")?].concat();
        let own: Vec<_> = env.iter().map(|setting| setting.name.clone()).collect();
        let not_names = "Its env_vars must be a list of names.";
        let passed = Some(self.fields.read("env_vars")).filter(|it| !it.is_null());
        for passed in
            passed.map(|it| it.as_array().ok_or(not_names)).transpose()?.into_iter().flatten()
        {
            let name = passed.as_str().or(passed["name"].as_str()).ok_or(not_names)?;
            env.insert(0, Setting::new(name, optional_env_reference(name)));
        }

        let mut words = match (self.fields.read("command"), self.fields.list("args")?) {
            (Value::String(line), args) if args.is_empty() && is_command_line(line) => {
                split_imported_command(line).map_err(|_| "A quote in its command is not closed.")?
            }
            (Value::String(command), args) => [vec![command.clone()], args].concat(),
            (Value::Array(_), args) => [self.fields.list("command")?, args].concat(),
            _ => return Err("Its command must be text.".to_owned()),
        };
        for word in &mut words {
            *word = self.variables.translate(word, Place::Address(&own))?;
        }
        let mut words = words.into_iter();
        let command = words.next().unwrap_or_default();
        let mut args: Vec<_> = words.collect();
        if self.variables.client == Some(Client::VsCode) {
            launch_as_vs_code(&mut args, &mut env);
        }
        Ok(Transport::Stdio { command, args, env, cwd: self.path("cwd")? })
    }

    fn path(&mut self, key: &str) -> Usable<Option<String>> {
        self.fields.text(key)?.map(|path| self.variables.path(path)).transpose()
    }

    fn pairs(&mut self, key: &str) -> Usable<Vec<Setting>> {
        let pairs = match self.fields.read(key) {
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
            settings.push(Setting::new(name, self.variables.translate(&value, Place::Value)?));
        }
        Ok(settings)
    }

    fn timeout(&mut self) -> Option<Millis> {
        let unit = self.variables.client.and_then(Client::timeout_unit);
        let keys =
            [("tool_timeout_sec", Some(1e3)), ("requestTimeout", Some(1.0)), ("timeout", unit)];
        let (key, unit) = keys.into_iter().find(|(key, _)| !self.fields.peek(key).is_null())?;
        let amount = scalar(self.fields.read(key)).and_then(|text| text.trim().parse::<f64>().ok());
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
        for root in self.fields.read("roots").as_array().into_iter().flatten() {
            let uri = root.as_str().or(root["uri"].as_str()).unwrap_or_default();
            let path = Url::parse(uri).ok().and_then(|url| url.to_file_path().ok());
            match path.unwrap_or_else(|| uri.into()) {
                folder if folder.is_absolute() && folder.is_dir() => folders.push(folder),
                _ => self.notes.push(format!("Its root {uri} is no folder here, and is left out.")),
            }
        }
        folders
    }
}

/// VS Code expands a leading `~` in an argument, and puts an entry's `PATH` after its own.
fn launch_as_vs_code(args: &mut [String], env: &mut [Setting]) {
    for arg in args {
        if arg == "~" || arg.starts_with("~/") || arg.starts_with("~\\") {
            arg.replace_range(..1, HOME);
        }
    }
    let separator = if cfg!(windows) { ';' } else { ':' };
    for path in env.iter_mut().filter(|setting| setting.name.eq_ignore_ascii_case("PATH")) {
        path.value = format!("{LAUNCH_PATH}{separator}{}", path.value);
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

fn unsupported(transport: &str) -> String {
    format!("Its transport is {transport}. Taskwatch reaches servers by stdio, HTTP and SSE.")
}

/// Whether the command starts our proxy, directly or through a wrapper such as `env`, `ssh` or `sh
/// -c`.
fn is_own_proxy(transport: &Transport) -> bool {
    let Transport::Stdio { command, args, .. } = transport else { return false };
    let words = [command].into_iter().chain(args).flat_map(|text| text.split_whitespace());
    let words: Vec<_> = words.map(|word| word.trim_matches(['"', '\'']).to_lowercase()).collect();
    words.windows(2).any(|pair| is_taskwatch(&pair[0]) && pair[1] == "proxy")
}

pub fn is_taskwatch(command: &str) -> bool {
    let program = command.rsplit(['/', '\\']).next().unwrap_or(command);
    program.split(['.', '_']).next().is_some_and(|it| it.eq_ignore_ascii_case("taskwatch"))
}
