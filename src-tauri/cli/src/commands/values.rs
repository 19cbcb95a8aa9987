//! Turns what was typed into what the engine takes.

use std::path::{Path, PathBuf};
use std::time::Duration;

use chrono::DateTime;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::Value;
use taskwatch_api::{Error, Json, Millis, Result, RunState, Setting, Timestamp};
use taskwatch_shared::files::{read_json, read_json_file};

use super::terminal::text::now;

pub fn duration(text: &str) -> Result<Duration, String> {
    Millis::parse(text)
        .map(Duration::from)
        .ok_or_else(|| "write a number and a unit, like 500ms, 30s, 10m or 1h30m".to_owned())
}

/// A span before now, a day from its midnight in UTC, or a time in RFC 3339.
pub fn past_time(text: &str) -> Result<Timestamp, String> {
    let time = |text: &str| DateTime::parse_from_rfc3339(text).ok();
    let time = time(text).or_else(|| time(&format!("{text}T00:00:00Z")));
    let ago = || Some(now().0.saturating_sub_unsigned(Millis::parse(text)?.0));
    time.map(|time| time.timestamp_millis()).or_else(ago).map(Timestamp).ok_or_else(|| {
        "write a span, a day or a time, like 24h, 7d, 2026-01-31 or 2026-01-31T09:00:00Z".to_owned()
    })
}

pub fn run_state() -> impl TypedValueParser<Value = RunState> {
    use RunState::*;
    let settled = [Completed, Failed, Cancelled, TimedOut, Interrupted, Lost, HandedOff];
    PossibleValuesParser::new(RunState::LIVE.into_iter().chain(settled).map(RunState::name))
        .try_map(|name| serde_json::from_value(name.into()))
}

/// JSON as typed, from `@FILE`, or from stdin for `@-`. `what` names it in an error.
pub fn json(given: &str, what: &str) -> Result<Json> {
    match given.strip_prefix('@') {
        Some("-") => read_json(std::io::stdin(), "the standard input"),
        Some(file) => read_json_file(&from_home(file)),
        None => Json::parse(given, what),
    }
}

/// Gives a string as it is, and any other value as its JSON.
pub fn unquoted(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Expands a leading `~`, for a path that no shell has seen as one.
pub fn from_home(path: &str) -> PathBuf {
    match Path::new(path).strip_prefix("~").ok().zip(std::env::home_dir()) {
        Some((below, home)) => home.join(below),
        None => path.into(),
    }
}

/// Each `NAME=VALUE`, split at its first `=`.
pub fn pairs(given: &[String], advice: &str) -> Result<Vec<(String, String)>> {
    let split = |text: &String| text.split_once('=').map(|(a, b)| (a.to_owned(), b.to_owned()));
    given.iter().map(|text| split(text).ok_or_else(|| Error::invalid(advice))).collect()
}

pub fn headers(given: &[String], secret: &[String]) -> Result<Vec<Setting>> {
    settings(given, ':', secret, "Write a header as 'Name: value'.")
}

pub fn variables(given: &[String], secret: &[String]) -> Result<Vec<Setting>> {
    settings(given, '=', secret, "Write a variable as NAME=value.")
}

/// No error repeats what was given, which may be a secret.
fn settings(
    given: &[String],
    separator: char,
    secret: &[String],
    advice: &str,
) -> Result<Vec<Setting>> {
    // With its separator left out or mistaken, a name would run on into the value.
    let is_name = |name: &str| !name.contains(|it: char| it.is_whitespace() || it == '=');
    let split = |text: &String| match text.split_once(separator) {
        Some((name, value)) if is_name(name.trim()) => Ok(Setting::new(name.trim(), value)),
        _ => Err(Error::invalid(advice)),
    };
    let mut settings = given.iter().map(split).collect::<Result<Vec<_>>>()?;
    for name in secret {
        let is_named = |setting: &Setting| setting.name.eq_ignore_ascii_case(name);
        if !settings.iter().any(is_named) {
            return Err(Error::invalid(
                "--secret takes the name of a header or variable that is given in the same command.",
            ));
        }
        settings.iter_mut().for_each(|setting| setting.secret |= is_named(setting));
    }
    Ok(settings)
}

/// Starts a relative path from this command's folder, since the host works in another. Links are
/// kept, because a program may go by the path that it was called under.
pub fn absolute(path: impl AsRef<Path>) -> Result<PathBuf> {
    let path = path.as_ref();
    let unusable = |cause: &dyn std::fmt::Display| {
        Error::invalid(format!("Cannot use the path \"{}\": {cause}.", path.display()))
    };
    let absolute = std::path::absolute(path).map_err(|cause| unusable(&cause))?;
    absolute.to_str().ok_or_else(|| unusable(&"it is not valid Unicode"))?;
    Ok(absolute)
}

/// Spells a folder as a process that works there does, with no link and no final slash, so that it
/// can be compared with an agent's.
pub fn real_folder(given: &Path) -> Result<String> {
    let real = dunce::canonicalize(given).unwrap_or_else(|_| given.components().collect());
    Ok(absolute(real)?.display().to_string())
}

/// A `..` is resolved, since a root is sent as a URL, where it would not pass through links.
pub fn folders(given: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let climbs =
        |path: &Path| path.components().any(|part| part == std::path::Component::ParentDir);
    let folder = |path: &PathBuf| match dunce::canonicalize(path) {
        Ok(real) if climbs(path) => absolute(real),
        _ => absolute(path),
    };
    given.iter().map(folder).collect()
}
