//! Finds the secrets in settings, by their names and wherever they stand.

use crate::model::{Setting, Transport};

/// A function that is given a name for each secret and its value, and returns what replaces it.
pub type Swap<'a> = dyn FnMut(String, &str) -> String + 'a;

pub fn swap_in_transport(transport: &mut Transport, swap: &mut Swap<'_>) {
    match transport {
        Transport::Http { url, headers } => {
            *url = swap_in_url("url", url, swap);
            swap_in_settings("header", headers, swap);
        }
        Transport::Stdio { args, env, .. } => {
            swap_in_arguments(args, swap);
            swap_in_settings("env", env, swap);
        }
        Transport::Sample => {}
    }
}

pub fn swap_in_settings(kind: &str, settings: &mut [Setting], swap: &mut Swap<'_>) {
    for Setting { name, value, secret } in settings {
        let place = format!("{kind}.{name}");
        *value = if *secret || is_secret_name(name) {
            swap(place, value)
        } else {
            swap_in_url(&place, value, swap)
        };
    }
}

/// Knows `--token X`, `--token=X`, `TOKEN=X`, `Authorization: X` and URLs, also after `--flag=`.
fn swap_in_arguments(arguments: &mut [String], swap: &mut Swap<'_>) {
    let mut flag: Option<String> = None;
    for argument in arguments {
        let (name, rest) = split_name(argument);
        let (is_flag, is_secret) = (name.starts_with('-'), is_secret_name(name));
        let next_flag = (is_flag && is_secret && rest.is_empty()).then(|| name.to_owned());
        *argument = match (flag, rest.strip_prefix('=')) {
            (Some(flag), _) if !is_switch(argument) => swap(argument_place(&flag), argument),
            (_, Some(value)) if is_flag && !is_secret => {
                format!("{name}={}", swap_in_pair(value, swap))
            }
            _ => swap_in_pair(argument, swap),
        };
        flag = next_flag;
    }
}

fn swap_in_pair(text: &str, swap: &mut Swap<'_>) -> String {
    let (name, rest) = split_name(text);
    let value = rest.strip_prefix(['=', ':']).filter(|value| !value.starts_with("//"));
    match value.map(str::trim_start) {
        Some(value) if is_secret_name(name) && !is_switch(value) => {
            format!("{}{}", &text[..text.len() - value.len()], swap(argument_place(name), value))
        }
        _ => swap_in_url("arg", text, swap),
    }
}

fn split_name(text: &str) -> (&str, &str) {
    let length = text.find(|it: char| !it.is_ascii_alphanumeric() && !"-_".contains(it));
    text.split_at(length.unwrap_or(text.len()))
}

fn argument_place(name: &str) -> String {
    format!("arg.{}", name.trim_start_matches('-'))
}

fn is_switch(value: &str) -> bool {
    value.starts_with('-') || ["true", "false", "none"].contains(&value)
}

/// Works on the text, since a URL with references in it need not parse.
fn swap_in_url(place: &str, text: &str, swap: &mut Swap<'_>) -> String {
    let Some((scheme, rest)) = text.split_once("://") else { return text.to_owned() };
    let (authority, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    let authority = match authority
        .rsplit_once('@')
        .and_then(|(login, host)| Some((split_login(login)?, host)))
    {
        Some(((user, password), host)) => {
            format!("{user}:{}@{host}", swap(format!("{place}.password"), password))
        }
        None => authority.to_owned(),
    };
    let Some((path, query)) = path.split_once('?') else {
        return format!("{scheme}://{authority}{path}");
    };
    let pairs = query.split('&').map(|pair| match pair.split_once('=') {
        Some((name, value)) if is_secret_name(name) => {
            format!("{name}={}", swap(format!("{place}.{name}"), value))
        }
        _ => pair.to_owned(),
    });
    format!("{scheme}://{authority}{path}?{}", pairs.collect::<Vec<_>>().join("&"))
}

/// Splits a login into user and password, at the first colon that is not part of a reference.
fn split_login(login: &str) -> Option<(&str, &str)> {
    let is_outside =
        |at: &usize| login[..*at].rsplit_once("${").is_none_or(|(_, rest)| rest.contains('}'));
    let at = login.match_indices(':').map(|(at, _)| at).find(is_outside)?;
    Some((&login[..at], &login[at + 1..]))
}

pub fn is_secret_name(name: &str) -> bool {
    const WORDS: &[&str] = &[
        "auth",
        "authorization",
        "bearer",
        "cookie",
        "credential",
        "credentials",
        "jwt",
        "key",
        "pass",
        "pat",
        "sig",
        "signature",
    ];
    const ENDINGS: &[&str] = &["apikey", "passphrase", "passwd", "password", "secret", "token"];
    /// A name that ends in one of these, such as `KEY_FILE`, is about a secret and does not hold
    /// one.
    const QUALIFIERS: &[&str] = &[
        "dir", "enabled", "endpoint", "file", "header", "id", "limit", "method", "mode", "name",
        "path", "provider", "sock", "type", "uri", "url",
    ];

    let mut spaced = String::new();
    for (letter, before) in name.chars().zip(std::iter::once(' ').chain(name.chars())) {
        if letter.is_uppercase() && before.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
    }
    let words: Vec<&str> = spaced.split_whitespace().collect();
    let is_secret =
        |word: &&str| WORDS.contains(word) || ENDINGS.iter().any(|ending| word.ends_with(ending));
    words.iter().any(is_secret)
        && words.first() != Some(&"no")
        && !words.last().is_some_and(|last| QUALIFIERS.contains(last))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_look_like_secrets() {
        for name in [
            "Authorization",
            "X-Api-Key",
            "GITHUB_TOKEN",
            "PGPASSWORD",
            "clientSecret",
            "apiKey",
            "Cookie",
        ] {
            assert!(is_secret_name(name), "{name}");
        }
        for name in [
            "PATH",
            "MAX_TOKENS",
            "SSH_AUTH_SOCK",
            "KEY_FILE",
            "--no-auth",
            "AUTHOR",
            "KEYBOARD",
            "PWD",
        ] {
            assert!(!is_secret_name(name), "{name}");
        }
    }
}
