//! The operating system's keyring. There is no other place for a secret.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

#[cfg(target_os = "macos")]
use apple_native_keyring_store::keychain::Store;
use keyring_core::{CredentialStore, Error as KeyringError};
use parking_lot::Mutex;
#[cfg(windows)]
use windows_native_keyring_store::Store;
#[cfg(all(unix, not(target_os = "macos")))]
use zbus_secret_service_keyring_store::Store;

use super::secret_parts::{StoredSecret, longest_entry};
use crate::model::{Error, ErrorCode, Platform, Result};
use crate::workers::detached;

/// Where a server's OAuth tokens are in its vault.
pub const GRANT_SLOT: &str = "oauth.grant";
/// A locked keyring blocks until the person has answered its prompt.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

type Connection = Arc<CredentialStore>;
type Connect = dyn Fn() -> keyring_core::Result<Connection> + Send + Sync;

#[derive(Clone)]
pub struct Keyring {
    connect: Arc<Connect>,
    /// Shared, so that a locked keyring prompts once.
    connection: Arc<Mutex<Option<Connection>>>,
}

/// The secrets of one server, run or saved call, or of the sampling model.
pub struct Vault {
    keyring: Keyring,
    owner: String,
}

impl Keyring {
    pub fn new(
        connect: impl Fn() -> keyring_core::Result<Connection> + Send + Sync + 'static,
    ) -> Self {
        Self { connect: Arc::new(connect), connection: Arc::default() }
    }

    pub fn system() -> Self {
        Self::new(|| Ok(Store::new()?))
    }

    pub fn vault(&self, owner: impl std::fmt::Display) -> Vault {
        Vault { keyring: self.clone(), owner: owner.to_string() }
    }

    pub async fn is_available(&self) -> bool {
        self.vault("probe").find("none").await.is_ok()
    }

    /// A connection does not outlive a restart of the keyring, so one that fails is replaced, once.
    /// A prompt that the person dismissed is another kind of error, and is not shown again.
    fn with_secret<T>(
        &self,
        account: &str,
        act: impl Fn(StoredSecret<'_>) -> keyring_core::Result<T>,
    ) -> keyring_core::Result<T> {
        let longest_entry = longest_entry(Platform::CURRENT);
        let attempt =
            |store: &Connection| act(StoredSecret { store: &**store, account, longest_entry });
        let store = self.connection(None)?;
        match attempt(&store) {
            Err(KeyringError::PlatformFailure(_)) => attempt(&self.connection(Some(&store))?),
            outcome => outcome,
        }
    }

    /// The shared connection, or a new one if there is none or it is the one that `failed`.
    fn connection(&self, failed: Option<&Connection>) -> keyring_core::Result<Connection> {
        let mut shared = self.connection.lock();
        let working =
            shared.take().filter(|it| !failed.is_some_and(|other| Arc::ptr_eq(other, it)));
        Ok(shared.insert(working.map_or_else(&*self.connect, Ok)?).clone())
    }
}

impl Vault {
    pub async fn set(&self, slot: &str, secret: String) -> Result<()> {
        self.with(slot, move |stored| stored.write(&secret)).await.map_err(|cause| {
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
        self.with(slot, |stored| stored.read()).await.map_err(|cause| {
            let message = format!(
                "The secret {slot} cannot be read, because the system keyring is not available. \
                 Start it or unlock it, or use ${{env:NAME}} in its place."
            );
            Error::new(ErrorCode::Keyring, message).with_detail(cause)
        })
    }

    pub async fn remove(&self, slot: &str) {
        if let Err(cause) = self.with(slot, |stored| stored.delete()).await {
            tracing::warn!(slot, cause, "a secret stays in the keyring");
        }
    }

    pub async fn remove_all(&self, slots: BTreeSet<String>) {
        for slot in slots {
            self.remove(&slot).await;
        }
    }

    async fn with<T: Send + 'static>(
        &self,
        slot: &str,
        act: impl Fn(StoredSecret<'_>) -> keyring_core::Result<T> + Send + 'static,
    ) -> Result<T, String> {
        let (keyring, account) = (self.keyring.clone(), format!("{}/{slot}", self.owner));
        let outcome =
            detached(move || keyring.with_secret(&account, act).map_err(|cause| cause.to_string()));
        match tokio::time::timeout(LONGEST_WAIT, outcome).await {
            Ok(Ok(outcome)) => outcome,
            _ => Err("The keyring did not answer.".to_owned()),
        }
    }
}
