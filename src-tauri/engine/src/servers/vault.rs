//! The operating system's keyring. There is no other place for a secret.

use std::collections::BTreeSet;
use std::time::Duration;

use keyring::Entry;
use tokio::sync::oneshot;

use crate::model::{Error, ErrorCode, Result};

const SERVICE: &str = "taskwatch";
/// A locked keyring blocks until the person has answered its prompt.
const PATIENCE: Duration = Duration::from_secs(60);

/// The secrets of one server, run or saved call, or of the sampling model.
pub struct Vault {
    owner: String,
}

impl Vault {
    pub fn of(owner: impl std::fmt::Display) -> Self {
        Self { owner: owner.to_string() }
    }

    pub async fn set(&self, slot: &str, secret: String) -> Result<()> {
        self.with(slot, move |entry| entry.set_password(&secret)).await.map_err(|cause| {
            let message = format!(
                "The secret {slot} was not saved, because the system keyring is not available. Taskwatch \
                 never keeps a secret in plain text. Put it in an environment variable instead, and \
                 write ${{env:NAME}} in its place."
            );
            Error::new(ErrorCode::Keyring, message).with_detail(cause)
        })
    }

    pub async fn get(&self, slot: &str) -> Result<String> {
        self.find(slot).await?.ok_or_else(|| {
            let message =
                format!("The secret {slot} is no longer in the system keyring. Enter it again.");
            Error::new(ErrorCode::MissingValue, message)
        })
    }

    pub async fn find(&self, slot: &str) -> Result<Option<String>> {
        let read = |entry: Entry| match entry.get_password() {
            Err(keyring::Error::NoEntry) => Ok(None),
            other => other.map(Some),
        };
        self.with(slot, read).await.map_err(|cause| {
            let message = format!(
                "The secret {slot} cannot be read, because the system keyring is not available. \
                 Unlock it, or use ${{env:NAME}} in its place."
            );
            Error::new(ErrorCode::Keyring, message).with_detail(cause)
        })
    }

    pub async fn remove(&self, slot: &str) {
        if let Err(cause) = self.with(slot, |entry| entry.delete_credential()).await {
            tracing::warn!(slot, cause, "a secret stays in the keyring");
        }
    }

    pub async fn remove_all(&self, slots: BTreeSet<String>) {
        for slot in slots {
            self.remove(&slot).await;
        }
    }

    /// On a plain thread, because quitting would wait for one of tokio's.
    async fn with<T: Send + 'static>(
        &self,
        slot: &str,
        act: impl FnOnce(Entry) -> keyring::Result<T> + Send + 'static,
    ) -> Result<T, String> {
        let account = format!("{}/{slot}", self.owner);
        let (done, outcome) = oneshot::channel();
        std::thread::spawn(move || {
            let outcome = match Entry::store_status() {
                Ok(()) => {
                    Entry::new(SERVICE, &account).and_then(act).map_err(|cause| cause.to_string())
                }
                Err(cause) => Err(cause.to_string()),
            };
            done.send(outcome).ok();
        });
        match tokio::time::timeout(PATIENCE, outcome).await {
            Ok(Ok(outcome)) => outcome,
            _ => Err("The keyring did not answer.".to_owned()),
        }
    }
}
