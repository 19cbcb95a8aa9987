//! Signing in to a server and out of it, and keeping its grant in the keyring.

use std::collections::HashMap;
use std::sync::Arc;

use derive_new::new;
use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use tokio_util::task::AbortOnDropHandle;

use crate::feed::Feed;
use crate::lifecycle::Happening;
use crate::mcp::{Authorizer, GrantStore};
use crate::model::{Address, Error, ErrorCode, Result, ServerId, SignIn, Transport};
use crate::runs::{Runs, WeakRuns};
use crate::servers::{GRANT_SLOT, Keyring, Vault, resolve, resolve_oauth};
use crate::sessions::{Sessions, Slot};
use crate::store::{Change, Store};
use crate::workers::Workers;

/// The latest sign-in to a server. Dropping it ends the wait for the browser.
struct Attempt {
    outcome: Shared<BoxFuture<'static, Result<()>>>,
    listening: AbortOnDropHandle<()>,
}

#[derive(Clone, new)]
pub struct SignIns {
    store: Store,
    feed: Feed,
    sessions: Sessions,
    runs: Runs,
    workers: Workers,
    keyring: Keyring,
    #[new(default)]
    attempts: Arc<Mutex<HashMap<ServerId, Attempt>>>,
}

impl SignIns {
    /// Returns the address for the browser. An earlier attempt is given up.
    pub async fn begin(&self, id: &ServerId) -> Result<String> {
        let slot = self.sessions.of_person(id)?;
        let server = slot.server();
        let name = &server.settings.name;
        let no_url = || {
            Error::invalid(format!("{name} is a process, and only HTTP servers have a sign-in."))
        };
        if !matches!(server.settings.transport, Transport::Http { .. }) {
            return Err(no_url());
        }
        let (Address::Url { url, headers }, _) =
            resolve(&self.keyring, &server, None, None).await?
        else {
            return Err(no_url());
        };
        if headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("authorization")) {
            return Err(Error::invalid(
                "This server is sent an Authorization header of your own. Remove that to sign in.",
            ));
        }
        // The earlier attempt must end first, since it may listen on the port that is needed now.
        let earlier = self.attempts.lock().remove(id);
        if let Some(Attempt { listening, .. }) = earlier {
            listening.abort();
            // The only error is that of the abort.
            listening.await.ok();
        }
        let pending = slot
            .authorizer()
            .begin_sign_in(&url, resolve_oauth(&self.keyring, &server).await?)
            .await?;
        let url = pending.url.to_string();

        let (done, outcome) = tokio::sync::oneshot::channel();
        let (runs, server) = (self.runs.clone(), id.clone());
        let finishing = async move {
            // The send fails if nobody waits for the outcome, which does no harm.
            done.send(pending.finish().await).ok();
            runs.tell_all(&server, &Happening::ServerChanged);
        };
        let listening = AbortOnDropHandle::new(tokio::spawn(
            self.workers.stop_token().run_until_cancelled_owned(finishing).map(drop),
        ));
        let outcome = outcome
            .map(|done| done.unwrap_or_else(|_| Err(Error::conflict("The sign-in was given up."))));
        self.attempts
            .lock()
            .insert(id.clone(), Attempt { outcome: outcome.boxed().shared(), listening });
        Ok(url)
    }

    pub async fn wait(&self, id: &ServerId) -> Result<()> {
        let outcome = self.attempts.lock().get(id).map(|attempt| attempt.outcome.clone());
        outcome.ok_or_else(|| Error::conflict("No sign-in has been begun."))?.await
    }

    pub async fn sign_out(&self, id: &ServerId) -> Result<()> {
        self.attempts.lock().remove(id);
        self.sessions.of_person(id)?.authorizer().sign_out().await
    }

    /// Forgets the sign-in of an address that the store no longer has for the server.
    pub(super) async fn discard(&self, slot: &Slot) {
        self.attempts.lock().remove(&slot.target().server);
        if let Err(error) = slot.authorizer().sign_out().await {
            tracing::warn!(%error, "the sign-in to an earlier address was not cleared");
        }
    }

    pub(super) fn new_authorizer(&self, server: &ServerId, has_grant: bool) -> Arc<Authorizer> {
        let grants = KeyringGrants {
            server: server.clone(),
            vault: self.keyring.vault(server),
            store: self.store.clone(),
            feed: self.feed.clone(),
            runs: self.runs.downgrade(),
        };
        Authorizer::new(Box::new(grants), has_grant)
    }
}

struct KeyringGrants {
    server: ServerId,
    vault: Vault,
    store: Store,
    feed: Feed,
    /// This is weak because the runs' sessions hold the authorizer, which holds this.
    runs: WeakRuns,
}

impl GrantStore for KeyringGrants {
    fn load(&self) -> BoxFuture<'_, Result<Option<String>>> {
        async { self.vault.find(GRANT_SLOT).await.map_err(no_keyring) }.boxed()
    }

    /// The store's flag is set first and cleared last, so no grant is ever left unaccounted for.
    fn save(&self, grant: Option<String>) -> BoxFuture<'_, Result<()>> {
        async move {
            let flag = |has_grant| {
                self.store.commit(vec![Change::Grant { server: self.server.clone(), has_grant }])
            };
            let Some(grant) = grant else {
                self.vault.remove(GRANT_SLOT).await;
                return flag(false).await;
            };
            // A full disk must not cost a refresh token that is good only once.
            let flagged = flag(true).await;
            self.vault.set(GRANT_SLOT, grant).await.map_err(no_keyring).and(flagged)
        }
        .boxed()
    }

    fn show(&self, state: SignIn) {
        self.feed.change_server(&self.server, |server| server.sign_in = state);
        if state == SignIn::In {
            self.runs.tell_all(&self.server, &Happening::ServerChanged);
        }
    }
}

fn no_keyring(error: Error) -> Error {
    let message = "A sign-in is kept only in the system keyring, which is not available. Start it or \
                   unlock it, or send a token in a header instead: Authorization: Bearer ${env:NAME}";
    Error { code: ErrorCode::Keyring, message: message.to_owned(), ..error }
}
