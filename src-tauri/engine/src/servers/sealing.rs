//! Moves the secrets in settings to the keyring, and leaves references in their place.

use std::collections::BTreeSet;

use super::Vault;
use super::secrets::{swap_in_settings, swap_in_transport};
use super::settings::endpoint_id;
use super::template::{Piece, pieces, rewrite, secret_reference, templates, unmark};
use crate::model::{EndpointId, Error, Result, ServerSettings, Setting};

/// The secrets that were taken out of some settings, and are still to be put in the keyring.
pub struct Sealing {
    /// The slots that the settings referred to as they came.
    kept: BTreeSet<String>,
    /// Slots that must keep their values, although the settings no longer refer to them.
    in_use: BTreeSet<String>,
    found: Vec<(String, String)>,
}

impl Sealing {
    pub fn of_server(settings: &mut ServerSettings) -> Self {
        Self::of_server_apart(settings, BTreeSet::new())
    }

    /// The secrets for a new address get slots of their own. So the old address is never sent
    /// them, wherever the save is cut short.
    pub fn of_edit(settings: &mut ServerSettings, old: Option<&ServerSettings>) -> Self {
        let moved = old.filter(|old| endpoint_id(old) != saved_endpoint(settings));
        Self::of_server_apart(settings, slots_in(&moved))
    }

    fn of_server_apart(settings: &mut ServerSettings, in_use: BTreeSet<String>) -> Self {
        let mut sealing = Self { kept: slots_in(settings), in_use, found: Vec::new() };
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
        let mut sealing =
            Self { kept: slots_in(headers), in_use: BTreeSet::new(), found: Vec::new() };
        swap_in_settings("header", headers, &mut |name, value| sealing.take(&name, value));
        sealing
    }

    pub fn of_secret(name: &str, secret: &mut Option<String>, in_use: BTreeSet<String>) -> Self {
        let mut sealing = Self { kept: slots_in(secret), in_use, found: Vec::new() };
        *secret = secret.as_ref().map(|secret| sealing.take(name, secret));
        sealing
    }

    pub fn found_any(&self) -> bool {
        !self.found.is_empty()
    }

    pub fn into_found(self) -> Vec<(String, String)> {
        self.found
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

    /// Stores the secrets and then does `save`. If either fails, the vault is put back as it was.
    /// `saved` are the slots that it holds now.
    pub async fn store_for<T>(
        self,
        vault: &Vault,
        saved: &BTreeSet<String>,
        save: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let mut replaced = Vec::new();
        let storing = async {
            for (slot, secret) in self.found {
                // A keyring that cannot be read cannot be written either, which says it better.
                let old = if saved.contains(&slot) { vault.find(&slot).await.ok() } else { None };
                vault.set(&slot, secret).await?;
                replaced.push((slot, old.flatten()));
            }
            save.await
        };
        let outcome = storing.await;
        for (slot, old) in replaced.into_iter().filter(|_| outcome.is_err()) {
            let Some(old) = old else {
                vault.remove(&slot).await;
                continue;
            };
            if let Err(error) = vault.set(&slot, old).await {
                tracing::warn!(slot, %error, "a secret keeps its new value");
            }
        }
        outcome
    }

    /// The slot is named after the secret's place, so that a new value leaves the settings, and
    /// with them the endpoint id, as they were.
    fn take(&mut self, name: &str, value: &str) -> String {
        if !holds_literal(value) {
            return value.to_owned();
        }
        let mut slot =
            name.replace(|it: char| !it.is_ascii_alphanumeric() && !"._-".contains(it), "_");
        while self.kept.contains(&slot)
            || self.in_use.contains(&slot)
            || self.found.iter().any(|(taken, _)| *taken == slot)
        {
            slot.push('_');
        }
        self.found.push((slot.clone(), value.to_owned()));
        secret_reference(&slot)
    }
}

/// The settings as they would be saved, with a reference in the place of each secret.
pub fn sealed(settings: &ServerSettings) -> ServerSettings {
    let mut settings = settings.clone();
    Sealing::of_server(&mut settings);
    settings
}

/// The endpoint id that the settings will have once their secrets are in the keyring.
pub fn saved_endpoint(settings: &ServerSettings) -> EndpointId {
    endpoint_id(&sealed(settings))
}

/// `Bearer ${env:TOKEN}` has nothing in it to hide.
fn holds_literal(value: &str) -> bool {
    let is_scheme = |text: &str| {
        text.strip_suffix(' ').is_some_and(|word| word.chars().all(char::is_alphabetic))
    };
    let is_literal = |piece: &Piece<'_>| match piece {
        Piece::Env(name, Some(default)) if default.strip_prefix('$') == Some(name) => false,
        Piece::Text(text) | Piece::Env(_, Some(text)) => text.contains(char::is_alphanumeric),
        _ => false,
    };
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Transport;

    fn sealed_arguments(arguments: &[&str]) -> (Vec<String>, Vec<String>) {
        let args = arguments.iter().map(ToString::to_string).collect();
        let transport = Transport::Stdio { command: "x".into(), args, env: vec![], cwd: None };
        let mut settings = ServerSettings::new("x", transport);
        let sealing = Sealing::of_server(&mut settings);
        let Transport::Stdio { args, .. } = settings.transport else { unreachable!() };
        (args, sealing.found.into_iter().map(|(_, secret)| secret).collect())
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
    fn a_secret_is_found_in_the_value_of_another_flag() {
        let (arguments, secrets) =
            sealed_arguments(&["--env=API_KEY=one", "--header=Authorization: two", "--env=A=b"]);
        assert_eq!(secrets, ["one", "two"]);
        assert_eq!(
            arguments,
            [
                "--env=API_KEY=${secret:arg.API_KEY}",
                "--header=Authorization: ${secret:arg.Authorization}",
                "--env=A=b",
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
