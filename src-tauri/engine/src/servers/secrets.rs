//! Finds the secrets in settings, wherever they stand, and swaps them for references.

use std::collections::BTreeSet;

use super::Vault;
use super::template::{Piece, pieces, rewrite, secret_reference, templates, unmark};
use crate::model::{Error, Result, ServerSettings, Setting, Transport};

/// Is shown each secret with a name for it, and returns what is to stand in its place.
pub type Swap<'a> = dyn FnMut(String, &str) -> String + 'a;

/// Settings on their way to the store.
pub struct Sealing {
    /// The slots that the settings referred to as they came.
    kept: BTreeSet<String>,
    found: Vec<(String, String)>,
}

impl Sealing {
    pub fn of_server(settings: &mut ServerSettings) -> Self {
        let mut sealing = Self { kept: slots_in(settings), found: Vec::new() };
        if let Some(secret) = &mut settings.oauth.client_secret {
            *secret = sealing.take("oauth.client-secret", secret);
        }
        let transport = &mut settings.transport;
        swap_in_transport(transport, &mut |name, value| sealing.take(&name, value));
        for template in templates(transport) {
            *template = rewrite(template, |piece| match piece {
                Piece::Marked(name, code) => Some(sealing.take(name, &unmark(code))),
                _ => None,
            });
        }
        sealing
    }

    pub fn of_headers(headers: &mut Vec<Setting>) -> Self {
        let mut sealing = Self { kept: slots_in(headers), found: Vec::new() };
        swap_in_settings("header", headers, &mut |name, value| sealing.take(&name, value));
        sealing
    }

    pub fn of_secret(name: &str, secret: &mut Option<String>) -> Self {
        let mut sealing = Self { kept: slots_in(secret), found: Vec::new() };
        *secret = secret.as_ref().map(|secret| sealing.take(name, secret));
        sealing
    }

    pub fn found_any(&self) -> bool {
        !self.found.is_empty()
    }

    /// Refuses a reference to a secret that was never saved.
    pub fn require_known(&self, saved: &BTreeSet<String>) -> Result<()> {
        match self.kept.difference(saved).next() {
            Some(slot) => {
                Err(Error::invalid(format!("No secret is saved as {slot}. Enter its value again.")))
            }
            None => Ok(()),
        }
    }

    pub async fn copy_kept(&self, from: &Vault, to: &Vault) -> Result<()> {
        for slot in &self.kept {
            to.set(slot, from.get(slot).await?).await?;
        }
        Ok(())
    }

    pub async fn store(self, vault: &Vault) -> Result<()> {
        for (slot, secret) in self.found {
            vault.set(&slot, secret).await?;
        }
        Ok(())
    }

    /// The slot is named after the secret's place, so that a new value leaves the settings, and
    /// with them the endpoint id, as they were.
    fn take(&mut self, name: &str, value: &str) -> String {
        if !holds_literal(value) {
            return value.to_owned();
        }
        let mut slot =
            name.replace(|it: char| !it.is_ascii_alphanumeric() && !"._-".contains(it), "_");
        while self.kept.contains(&slot) || self.found.iter().any(|(taken, _)| *taken == slot) {
            slot.push('_');
        }
        self.found.push((slot.clone(), value.to_owned()));
        secret_reference(&slot)
    }
}

/// `Bearer ${env:TOKEN}` has nothing in it to hide.
fn holds_literal(value: &str) -> bool {
    let is_scheme = |text: &str| {
        text.strip_suffix(' ').is_some_and(|word| word.chars().all(char::is_alphabetic))
    };
    let is_literal = |piece: &Piece<'_>| matches!(piece, Piece::Text(text) | Piece::Env(_, Some(text)) if text.contains(char::is_alphanumeric));
    match pieces(value).as_slice() {
        [Piece::Text(scheme), rest @ ..] if !rest.is_empty() && is_scheme(scheme) => {
            rest.iter().any(is_literal)
        }
        [Piece::Text(_)] => true,
        all => all.iter().any(is_literal),
    }
}

/// Every slot that is referred to anywhere in `settings`.
pub fn slots_in(settings: &impl serde::Serialize) -> BTreeSet<String> {
    let text = serde_json::to_string(settings).unwrap_or_default();
    let slot =
        |piece| if let Piece::Secret(slot) = piece { Some(String::from(slot)) } else { None };
    pieces(&text).into_iter().filter_map(slot).collect()
}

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

/// Knows `--token X`, `--token=X`, `TOKEN=X`, `Authorization: X`, and URLs.
fn swap_in_arguments(arguments: &mut [String], swap: &mut Swap<'_>) {
    let place = |name: &str| format!("arg.{}", name.trim_start_matches('-'));
    let is_switch =
        |value: &str| value.starts_with('-') || ["true", "false", "none"].contains(&value);
    let mut flag: Option<String> = None;
    for argument in arguments {
        let name_length =
            argument.find(|it: char| !it.is_ascii_alphanumeric() && !"-_".contains(it));
        let (name, rest) = argument.split_at(name_length.unwrap_or(argument.len()));
        let value = rest
            .strip_prefix(['=', ':'])
            .filter(|value| !value.starts_with("//"))
            .map(str::trim_start);
        let next_flag = (rest.is_empty() && name.starts_with('-') && is_secret_name(name))
            .then(|| name.to_owned());
        *argument = match (flag, value) {
            (Some(flag), _) if !is_switch(argument) => swap(place(&flag), argument),
            (_, Some(value)) if is_secret_name(name) && !is_switch(value) => {
                format!("{}{}", &argument[..argument.len() - value.len()], swap(place(name), value))
            }
            _ => swap_in_url("arg", argument, swap),
        };
        flag = next_flag;
    }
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

/// At the first colon that is not part of a reference.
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
    /// What is named is then about a secret, and not the secret itself.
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

    fn sealed_arguments(arguments: &[&str]) -> (Vec<String>, Vec<String>) {
        let args = arguments.iter().map(ToString::to_string).collect();
        let transport = Transport::Stdio { command: "x".into(), args, env: vec![], cwd: None };
        let mut settings = ServerSettings::new("x", transport);
        let sealing = Sealing::of_server(&mut settings);
        let Transport::Stdio { args, .. } = settings.transport else { unreachable!() };
        (args, sealing.found.into_iter().map(|(_, secret)| secret).collect())
    }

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

    #[test]
    fn secrets_are_found_wherever_they_stand_in_arguments() {
        let (arguments, secrets) = sealed_arguments(&[
            "--token",
            "one",
            "--api-key=two",
            "DB_PASSWORD=three",
            "Authorization: Bearer four",
            "postgres://me:five@db/shop?ssl=1&api_key=six",
            "--auth",
            "--port",
            "80",
        ]);
        assert_eq!(secrets, ["one", "two", "three", "Bearer four", "five", "six"]);
        assert_eq!(
            arguments,
            [
                "--token",
                "${secret:arg.token}",
                "--api-key=${secret:arg.api-key}",
                "DB_PASSWORD=${secret:arg.DB_PASSWORD}",
                "Authorization: ${secret:arg.Authorization}",
                "postgres://me:${secret:arg.password}@db/shop?ssl=1&api_key=${secret:arg.api_key}",
                "--auth",
                "--port",
                "80",
            ]
        );
    }

    #[test]
    fn references_are_left_alone_unless_a_literal_stands_beside_them() {
        let plain = [
            "Authorization: Bearer ${env:TOKEN}",
            "--token=${secret:arg.token}",
            "https://${env:U}:${env:P}@x",
        ];
        assert_eq!(sealed_arguments(&plain), (plain.map(String::from).to_vec(), vec![]));
        assert_eq!(sealed_arguments(&["--token=abc123-${env:REST}"]).1, ["abc123-${env:REST}"]);
    }

    #[test]
    fn a_new_secret_never_takes_the_slot_of_one_that_is_kept() {
        let (arguments, _) = sealed_arguments(&["--token=new", "--token=${secret:arg.token}"]);
        assert_eq!(arguments, ["--token=${secret:arg.token_}", "--token=${secret:arg.token}"]);
    }
}
