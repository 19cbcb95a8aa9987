//! Signing in to a server and out of it, and keeping its grant in the keyring.

use std::sync::{Arc, Weak};

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use tokio_util::task::AbortOnDropHandle;

use super::Hub;
use crate::lifecycle::Happening;
use crate::mcp::{Authorizer, Keeper};
use crate::model::{Address, Error, ErrorCode, Result, ServerId, SignIn};
use crate::servers::{Vault, resolve, resolve_oauth};
use crate::store::Change;

pub(super) const SLOT: &str = "oauth.grant";

/// The latest sign-in to a server. Dropping it ends the wait for the browser.
pub struct Attempt {
    outcome: Shared<BoxFuture<'static, Result<()>>>,
    listening: AbortOnDropHandle<()>,
}

impl Hub {
    /// Returns the address for the browser. An earlier attempt is given up.
    pub async fn begin_sign_in(self: &Arc<Self>, id: &ServerId) -> Result<String> {
        let slot = self.slot(id)?;
        let server = slot.server();
        let (Address::Url { url, headers }, _) =
            resolve(&server, self.sample.as_ref(), None).await?
        else {
            return Err(Error::invalid(format!(
                "{} is a process, and only HTTP servers have a sign-in.",
                server.settings.name
            )));
        };
        if headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("authorization")) {
            return Err(Error::invalid(
                "This server is sent an Authorization header of your own. Remove that to sign in.",
            ));
        }
        // Its port may be the one that is needed now.
        let earlier = self.sign_ins.lock().remove(id);
        if let Some(Attempt { listening, .. }) = earlier {
            listening.abort();
            listening.await.ok();
        }
        let pending = slot.authorizer().begin_sign_in(&url, resolve_oauth(&server).await?).await?;
        let url = pending.url.to_string();

        let (done, outcome) = tokio::sync::oneshot::channel();
        let (hub, server) = (self.clone(), id.clone());
        let finishing = async move {
            done.send(pending.finish().await).ok();
            hub.tell_all(&server, &Happening::ServerChanged);
        };
        let listening = AbortOnDropHandle::new(tokio::spawn(
            self.quitting.clone().run_until_cancelled_owned(finishing).map(drop),
        ));
        let outcome = outcome
            .map(|done| done.unwrap_or_else(|_| Err(Error::conflict("The sign-in was given up."))));
        self.sign_ins
            .lock()
            .insert(id.clone(), Attempt { outcome: outcome.boxed().shared(), listening });
        Ok(url)
    }

    pub async fn await_sign_in(&self, id: &ServerId) -> Result<()> {
        let outcome = self.sign_ins.lock().get(id).map(|attempt| attempt.outcome.clone());
        outcome.ok_or_else(|| Error::conflict("No sign-in has been begun."))?.await
    }

    pub async fn sign_out(&self, id: &ServerId) -> Result<()> {
        self.sign_ins.lock().remove(id);
        self.slot(id)?.authorizer().sign_out().await
    }

    pub(super) fn new_authorizer(
        self: &Arc<Self>,
        server: &ServerId,
        has_grant: bool,
    ) -> Arc<Authorizer> {
        Authorizer::new(
            Box::new(KeyringKeeper { hub: Arc::downgrade(self), server: server.clone() }),
            has_grant,
        )
    }
}

struct KeyringKeeper {
    hub: Weak<Hub>,
    server: ServerId,
}

impl Keeper for KeyringKeeper {
    fn load(&self) -> BoxFuture<'_, Result<Option<String>>> {
        async { Vault::of(&self.server).find(SLOT).await.map_err(no_keyring) }.boxed()
    }

    /// The store's flag is set first and cleared last, so no grant is ever left unaccounted for.
    fn save(&self, grant: Option<String>) -> BoxFuture<'_, Result<()>> {
        async move {
            let (hub, vault) =
                (self.hub.upgrade().ok_or_else(Error::quitting)?, Vault::of(&self.server));
            let flag = |has_grant| {
                hub.store.commit(vec![Change::Grant { server: self.server.clone(), has_grant }])
            };
            let Some(grant) = grant else {
                vault.remove(SLOT).await;
                return flag(false).await;
            };
            // A full disk must not cost a refresh token that is good only once.
            let flagged = flag(true).await;
            vault.set(SLOT, grant).await.map_err(no_keyring).and(flagged)
        }
        .boxed()
    }

    fn show(&self, state: SignIn) {
        let Some(hub) = self.hub.upgrade() else { return };
        hub.feed.change_server(&self.server, |server| server.sign_in = state);
        if state == SignIn::In {
            hub.tell_all(&self.server, &Happening::ServerChanged);
        }
    }
}

fn no_keyring(error: Error) -> Error {
    let message = "A sign-in is kept only in the system keyring, which is not available. Start it or \
                   unlock it, or send a token in a header instead: Authorization: Bearer ${env:NAME}";
    Error { code: ErrorCode::Keyring, message: message.to_owned(), ..error }
}
