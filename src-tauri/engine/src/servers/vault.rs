//! The operating system's keyring. There is no other place for a secret.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

#[cfg(target_os = "macos")]
use apple_native_keyring_store::keychain::Store;
use keyring_core::api::CredentialStoreApi;
use keyring_core::{Entry, Error as KeyringError};
use parking_lot::Mutex;
use tokio::sync::oneshot;
#[cfg(windows)]
use windows_native_keyring_store::Store;
#[cfg(all(unix, not(target_os = "macos")))]
use zbus_secret_service_keyring_store::Store;

use crate::model::{Error, ErrorCode, Result};

const SERVICE: &str = "taskwatch";
/// A locked keyring blocks until the person has answered its prompt.
const PATIENCE: Duration = Duration::from_secs(60);

/// The connection to the keyring. It is shared, so that a locked keyring prompts once.
static STORE: Mutex<Option<Arc<Store>>> = Mutex::new(None);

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
                "The secret {slot} was not saved, because the system keyring is not available. Start \
                 it or unlock it, and try again. Taskwatch never keeps a secret in plain text, but \
                 you can put it in an environment variable and write ${{env:NAME}} in its place."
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
            Err(KeyringError::NoEntry) => Ok(None),
            other => other.map(Some),
        };
        self.with(slot, read).await.map_err(|cause| {
            let message = format!(
                "The secret {slot} cannot be read, because the system keyring is not available. \
                 Start it or unlock it, or use ${{env:NAME}} in its place."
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
        act: impl Fn(Entry) -> keyring_core::Result<T> + Send + 'static,
    ) -> Result<T, String> {
        let account = format!("{}/{slot}", self.owner);
        let (done, outcome) = oneshot::channel();
        std::thread::spawn(move || {
            let outcome = with_entry(&account, act).map_err(|cause| cause.to_string());
            done.send(outcome).ok();
        });
        match tokio::time::timeout(PATIENCE, outcome).await {
            Ok(Ok(outcome)) => outcome,
            _ => Err("The keyring did not answer.".to_owned()),
        }
    }
}

/// A connection does not outlive a restart of the keyring, so one that fails is replaced, once. A
/// prompt that the person dismissed is another kind of error, and is not shown again.
fn with_entry<T>(
    account: &str,
    act: impl Fn(Entry) -> keyring_core::Result<T>,
) -> keyring_core::Result<T> {
    let attempt = |store: &Store| store.build(SERVICE, account, None).and_then(&act);
    let store = connect(None)?;
    match attempt(&store) {
        Err(KeyringError::PlatformFailure(_)) => attempt(&*connect(Some(&store))?),
        outcome => outcome,
    }
}

/// The shared connection, or a new one if there is none or it is the one that `failed`.
fn connect(failed: Option<&Arc<Store>>) -> keyring_core::Result<Arc<Store>> {
    let mut shared = STORE.lock();
    let working = shared.take().filter(|store| !failed.is_some_and(|it| Arc::ptr_eq(it, store)));
    Ok(shared.insert(working.map_or_else(Store::new, Ok)?).clone())
}
