//! One pasted line, a URL or a command as it would be typed at a shell, as a server's settings.

use super::command_words::split_shell_line;
use super::names::suggest_name;
use super::settings::tidy;
use super::template::{HOME, env_reference, is_variable_name};
use crate::model::{Error, Platform, Result, ServerSettings, Setting, Transport};

pub fn parse_line(line: &str) -> Result<ServerSettings> {
    let line = line.replace("\r\n", "\n").replace('\u{a0}', " ");
    let line = line.trim_start_matches('\u{feff}').trim();
    let line = line.strip_prefix("$ ").unwrap_or(line);
    if line.starts_with(['{', '[']) || line.starts_with('"') && line.contains("\": {") {
        return Err(Error::invalid("This is another client's settings. Paste it under Import."));
    }
    let transport = match url_in(line) {
        Some(url) => Transport::Http { url, headers: Vec::new() },
        None => command_in(line)?,
    };
    tidy(ServerSettings::new(suggest_name(&transport), transport))
}

fn url_in(line: &str) -> Option<String> {
    let url = line.trim_matches(['"', '\'', '<', '>', '`']);
    if url.contains(char::is_whitespace) {
        return None;
    }
    let is_local = ["localhost:", "127.0.0.1:", "[::1]:"].iter().any(|host| url.starts_with(host));
    match url.split_once("://") {
        Some((scheme, _)) if !scheme.contains('=') => Some(url.to_owned()),
        _ => is_local.then(|| format!("http://{url}")),
    }
}

fn command_in(line: &str) -> Result<Transport> {
    let words = split_shell_line(&with_references(line, Platform::CURRENT)?)?;
    let mut words = words.into_iter().peekable();
    if words.peek().is_some_and(|word| word == "env") && !line.starts_with("env -") {
        words.next();
    }
    let mut env = Vec::new();
    while let Some(setting) = words.peek().and_then(|word| assignment(word)) {
        env.push(setting);
        words.next();
    }
    let command = words.next().unwrap_or_default();
    Ok(Transport::Stdio { command, args: words.collect(), env, cwd: None })
}

fn assignment(word: &str) -> Option<Setting> {
    let (name, value) = word.split_once('=').filter(|(name, _)| is_variable_name(name))?;
    Some(Setting::new(name, value))
}

/// No shell runs the command, so what one would expand becomes a reference, and what only one
/// could do is refused. Both depend on the quotes, which splitting takes away.
fn with_references(line: &str, platform: Platform) -> Result<String> {
    let (mut done, mut rest, mut quote) = (String::new(), line, None);
    while let Some(next) = rest.chars().next() {
        let mut length = next.len_utf8();
        let after = &rest[length..];
        let mut replacement = None;
        match (quote, next) {
            (Some(open), _) if next == open => quote = None,
            (Some('\''), _) => {}
            (None, '\'' | '"') => quote = Some(next),
            (_, '\\') if platform == Platform::Windows => replacement = Some(r"\\".to_owned()),
            (_, '\\') => length += after.chars().next().map_or(0, char::len_utf8),
            (_, '`') => return Err(needs_shell("`")),
            (_, '$') if after.starts_with('(') => return Err(needs_shell("$(")),
            (_, '$') => {
                if let Some((name, written)) = shell_variable(after) {
                    replacement = Some(env_reference(name));
                    length += written;
                }
            }
            (None, '|' | ';' | '<' | '>') => return Err(needs_shell(&rest[..length])),
            (None, '&') if after.starts_with('&') => return Err(needs_shell("&&")),
            (None, '~')
                if done.ends_with([' ', '='])
                    && (after.is_empty() || after.starts_with(['/', ' '])) =>
            {
                replacement = Some(HOME.to_owned());
            }
            _ => {}
        }
        done += replacement.as_deref().unwrap_or(&rest[..length]);
        rest = &rest[length..];
    }
    Ok(done)
}

/// Reads `NAME`, `{NAME}` or `{NAME:-default}` after a `$`: what is inside, and how long it was.
pub fn shell_variable(text: &str) -> Option<(&str, usize)> {
    let (inside, braces) = match text.strip_prefix('{') {
        Some(rest) => (rest.split_once('}')?.0, 2),
        None => (text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').next()?, 0),
    };
    is_variable_name(inside.split(":-").next()?).then_some((inside, inside.len() + braces))
}

fn needs_shell(operator: &str) -> Error {
    Error::invalid(format!(
        "The command uses {operator}, which takes a shell. Put it in quotes if it is plain text, \
         or write the whole line as sh -c '…'."
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backslash_is_part_of_a_path_on_windows_alone() {
        let words = |platform| {
            split_shell_line(&with_references(r#"C:\bin\node.exe "D:\my app\a.js""#, platform)?)
        };
        assert_eq!(words(Platform::Windows).unwrap(), [r"C:\bin\node.exe", r"D:\my app\a.js"]);
        assert_eq!(words(Platform::Linux).unwrap(), ["C:binnode.exe", r"D:\my app\a.js"]);
    }
}
