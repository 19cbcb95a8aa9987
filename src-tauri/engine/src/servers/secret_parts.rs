//! Keeps a secret of any length in a keyring whose entries are short. One on Windows holds 1,280
//! UTF-16 units, and an OAuth grant often has more.
//!
//! A long secret is cut into parts, each in an entry of its own, and its own entry names them. That
//! one is written last, so a crash leaves the old secret or the new one, and never a mix.

use keyring_core::{CredentialStore, Entry, Error, Result};
use uuid::Uuid;

use crate::model::Platform;

const SERVICE: &str = "taskwatch";
/// Followed by the parts' count, a space, and a name that they alone have.
const IN_PARTS: &str = "taskwatch:parts:";

/// In UTF-16 units. `None` where there is no limit that a secret would reach.
pub fn longest_entry(platform: Platform) -> Option<usize> {
    (platform == Platform::Windows).then_some(1280)
}

pub struct StoredSecret<'a> {
    pub store: &'a CredentialStore,
    pub account: &'a str,
    pub longest_entry: Option<usize>,
}

impl StoredSecret<'_> {
    pub fn read(&self) -> Result<Option<String>> {
        let Some(own) = self.read_own()? else { return Ok(None) };
        let Some(parts) = self.parts_named_in(&own) else { return Ok(Some(own)) };
        parts.map(|part| self.entry(&part)?.get_password()).collect::<Result<_>>().map(Some)
    }

    pub fn write(&self, secret: &str) -> Result<()> {
        let replaced = self.parts()?;
        let own = match self.longest_entry {
            Some(longest) if secret.encode_utf16().count() > longest => {
                self.write_parts(secret, longest)?
            }
            _ => secret.to_owned(),
        };
        self.entry(self.account)?.set_password(&own)?;
        if let Err(cause) = self.delete_all(&replaced) {
            tracing::warn!(%cause, "parts of a replaced secret stay in the keyring");
        }
        Ok(())
    }

    pub fn delete(&self) -> Result<()> {
        let parts = self.parts()?;
        self.entry(self.account)?.delete_credential()?;
        self.delete_all(&parts)
    }

    /// Returns the text that names them.
    fn write_parts(&self, secret: &str, longest: usize) -> Result<String> {
        let letters: Vec<char> = secret.chars().collect();
        // A letter takes two units at most.
        let texts = letters.chunks(longest / 2);
        let own = format!("{IN_PARTS}{} {}", texts.len(), Uuid::new_v4().simple());
        for (part, text) in self.parts_named_in(&own).into_iter().flatten().zip(texts) {
            self.entry(&part)?.set_password(&String::from_iter(text))?;
        }
        Ok(own)
    }

    /// The accounts of the parts that are stored now.
    fn parts(&self) -> Result<Vec<String>> {
        let own = if self.longest_entry.is_some() { self.read_own()? } else { None };
        Ok(own.iter().filter_map(|own| self.parts_named_in(own)).flatten().collect())
    }

    fn parts_named_in(&self, own: &str) -> Option<impl Iterator<Item = String>> {
        let (count, name) = self.longest_entry.and(own.strip_prefix(IN_PARTS))?.split_once(' ')?;
        let count: u16 = count.parse().ok()?;
        Some((0..count).map(move |index| format!("{}#{name}-{index}", self.account)))
    }

    fn read_own(&self) -> Result<Option<String>> {
        match self.entry(self.account)?.get_password() {
            Err(Error::NoEntry) => Ok(None),
            other => other.map(Some),
        }
    }

    fn delete_all(&self, parts: &[String]) -> Result<()> {
        parts.iter().try_for_each(|part| self.entry(part)?.delete_credential())
    }

    fn entry(&self, account: &str) -> Result<Entry> {
        self.store.build(SERVICE, account, None)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use keyring_core::mock;

    use super::*;

    fn on(platform: Platform, store: &CredentialStore) -> StoredSecret<'_> {
        StoredSecret { store, account: "server/grant", longest_entry: longest_entry(platform) }
    }

    /// The length of each entry, in UTF-16 units.
    fn lengths(store: &CredentialStore) -> Vec<usize> {
        let entries = store.search(&HashMap::new()).unwrap();
        let texts = entries.iter().filter_map(|entry| entry.get_password().ok());
        texts.map(|text| text.encode_utf16().count()).collect()
    }

    #[test]
    fn on_windows_a_secret_of_any_length_fits_and_leaves_nothing_when_replaced() {
        let store = mock::Store::new().unwrap();
        let secret = on(Platform::Windows, &*store);
        for (text, entries) in [
            ("x".repeat(1280), 1),
            ("y".repeat(1281), 4),
            ("🔑é".repeat(3200), 11),
            ("short".to_owned(), 1),
            ("z".repeat(6400), 11),
        ] {
            secret.write(&text).unwrap();
            assert_eq!(secret.read().unwrap(), Some(text));
            assert_eq!(lengths(&*store).len(), entries);
            assert!(lengths(&*store).iter().all(|length| *length <= 1280));
        }
        secret.delete().unwrap();
        assert_eq!((secret.read().unwrap(), lengths(&*store)), (None, Vec::new()));
    }

    #[test]
    fn elsewhere_a_long_secret_stays_whole() {
        let store = mock::Store::new().unwrap();
        on(Platform::Linux, &*store).write(&"x".repeat(9000)).unwrap();
        assert_eq!(lengths(&*store), [9000]);
    }
}
