//! OAuth through rmcp: a server's tokens, kept fresh and handed only to that server.

mod authorization;
mod callback;
mod client;
mod grant;
mod http;
mod issuer;
mod replies;
mod sign_in;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use parking_lot::Mutex;
use rmcp::transport::auth::AuthError;
use serde_json::json;
use url::Url;

use self::grant::Grant;
use self::issuer::{Issuer, RefreshFailure};
use super::link::root_cause;
use crate::model::{Error, ErrorCode, Result, Secrets, SignIn, one_line};

/// How long a failed refresh stands for every request.
const FAILURE_STANDS: Duration = Duration::from_secs(2);
/// A server can echo a token that has just been replaced.
const TOKENS_MASKED: usize = 8;

/// Where the grant is kept between restarts.
pub trait Keeper: Send + Sync {
    fn load(&self) -> BoxFuture<'_, Result<Option<String>>>;

    /// `None` removes it.
    fn save(&self, grant: Option<String>) -> BoxFuture<'_, Result<()>>;

    fn show(&self, state: SignIn);
}

/// One for each server, shared by its sessions, since a refresh token may be good only once.
pub struct Authorizer {
    keeper: Box<dyn Keeper>,
    /// Held through a refresh, so that there is one at a time.
    held: Arc<tokio::sync::Mutex<Held>>,
    standing: Mutex<Standing>,
}

struct Held {
    /// The keyring has a grant that has not been read yet.
    unread: bool,
    grant: Option<Grant>,
    /// The grant is newer than the keyring's, and is not used until it is saved.
    unsaved: bool,
    refresher: Option<Issuer>,
    failed_at: Option<Instant>,
}

struct Standing {
    state: SignIn,
    challenge: Option<String>,
    in_use: VecDeque<String>,
    /// How many sign-ins the browser has not come back from since the client last worked.
    unanswered: u32,
}

impl Authorizer {
    /// Without `has_grant` the keyring is not touched, since a locked one would prompt.
    pub fn new(keeper: Box<dyn Keeper>, has_grant: bool) -> Arc<Self> {
        let held = Held {
            unread: has_grant,
            grant: None,
            unsaved: false,
            refresher: None,
            failed_at: None,
        };
        let state = if has_grant { SignIn::In } else { SignIn::Out };
        let standing =
            Mutex::new(Standing { state, challenge: None, in_use: VecDeque::new(), unanswered: 0 });
        Arc::new(Self { keeper, held: Arc::new(held.into()), standing })
    }

    pub fn state(&self) -> SignIn {
        self.standing.lock().state
    }

    pub async fn sign_out(&self) -> Result<()> {
        let mut held = self.held.lock().await;
        if held.unread || held.grant.is_some() {
            self.keeper.save(None).await?;
        }
        (held.unread, held.grant, held.unsaved, held.refresher) = (false, None, false, None);
        self.stand(SignIn::Out);
        Ok(())
    }

    /// The token to send, renewed if it is about to expire or is the one that was `refused`.
    pub(super) async fn token(
        self: &Arc<Self>,
        resource: &Url,
        refused: Option<&str>,
    ) -> Result<Option<String>> {
        let mut held = self.held.clone().lock_owned().await;
        if !held.unread && held.grant.is_none() {
            return Ok(None);
        }
        let (this, resource, refused) =
            (self.clone(), resource.clone(), refused.map(str::to_owned));
        // In a task of its own: a refresh that is dropped halfway has used up its token for nothing.
        let renewing = tokio::spawn(async move {
            this.read(&mut held).await?;
            let is_stale = |grant: &Grant| {
                grant.is_expiring() || (refused.is_some() && grant.access_token() == refused)
            };
            if held.grant.as_ref().is_some_and(is_stale)
                && held.failed_at.is_none_or(|at| at.elapsed() > FAILURE_STANDS)
            {
                this.refresh(&mut held, &resource).await;
            }
            this.write(&mut held).await?;
            Ok(held.grant.as_ref().and_then(Grant::access_token))
        });
        renewing.await.map_err(|cause| Error::internal(&cause))?
    }

    /// The server refused a request, and a sign-in may mend that.
    pub(super) fn challenged(&self, challenge: Option<&str>) {
        self.standing.lock().challenge = challenge.map(str::to_owned);
        self.stand(SignIn::Needed);
    }

    /// The server took a token. That says nothing about a scope that it found wanting.
    pub(super) fn accepted(&self) {
        if !self.standing.lock().challenge.as_deref().is_some_and(wants_more_scope) {
            self.stand(SignIn::In);
        }
    }

    pub(super) fn mask(&self, text: &str) -> String {
        let mut secrets = Secrets::default();
        self.standing.lock().in_use.iter().for_each(|secret| secrets.add(secret));
        secrets.mask(text)
    }

    /// A failure leaves the old token to be refused by the server, which holds the run, and the
    /// next request tries again.
    async fn refresh(&self, held: &mut Held, resource: &Url) {
        let Some(grant) = held.grant.as_mut().filter(|grant| grant.refresh_token().is_some())
        else {
            return;
        };
        let refreshed = async {
            let mut issuer = match held.refresher.take() {
                Some(issuer) => issuer,
                None => Issuer::of(grant, resource).await.map_err(RefreshFailure::Other)?,
            };
            Ok((issuer.refresh(&grant.credentials).await?, issuer))
        };
        match refreshed.await {
            Ok((credentials, issuer)) => {
                grant.credentials = credentials;
                (held.refresher, held.unsaved) = (Some(issuer), true);
                self.standing.lock().unanswered = 0;
            }
            Err(RefreshFailure::TokenRefused) => {
                grant.credentials.token_response = None;
                held.unsaved = true;
            }
            Err(RefreshFailure::ClientRefused) => {
                (grant.credentials.token_response, grant.client.registered) = (None, false);
                held.unsaved = true;
            }
            Err(RefreshFailure::Other(cause)) => {
                let cause = one_line(&self.mask(&explanation(&cause)), 600);
                tracing::warn!(cause, "could not refresh a token");
                held.failed_at = Some(Instant::now());
            }
        }
    }

    async fn read(&self, held: &mut Held) -> Result<()> {
        if held.unread {
            held.grant =
                self.keeper.load().await?.and_then(|grant| serde_json::from_str(&grant).ok());
            held.unread = false;
            held.grant.iter().for_each(|grant| self.conceal(grant));
        }
        Ok(())
    }

    async fn write(&self, held: &mut Held) -> Result<()> {
        if let Some(grant) = held.grant.as_ref().filter(|_| held.unsaved) {
            self.conceal(grant);
            self.keeper.save(Some(json!(grant).to_string())).await?;
            held.unsaved = false;
        }
        Ok(())
    }

    fn conceal(&self, grant: &Grant) {
        let in_use = &mut self.standing.lock().in_use;
        let secrets = [grant.access_token(), grant.refresh_token(), grant.client.secret.clone()];
        secrets.into_iter().flatten().for_each(|secret| in_use.push_front(secret));
        in_use.truncate(TOKENS_MASKED);
    }

    fn stand(&self, state: SignIn) {
        if std::mem::replace(&mut self.standing.lock().state, state) != state {
            self.keeper.show(state);
        }
    }
}

pub fn wants_more_scope(challenge: &str) -> bool {
    challenge.contains("insufficient_scope")
}

fn failure(cause: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorCode::Unauthorized,
        format!("Could not sign in. {}", one_line(&cause.to_string(), 600)),
    )
}

fn explain(cause: AuthError) -> Error {
    failure(explanation(&cause))
}

fn explanation(cause: &AuthError) -> String {
    let (said, root) = (cause.to_string(), root_cause(cause));
    match cause {
        AuthError::RegistrationFailed(_) => format!(
            "The server did not let Taskwatch register itself, so it may need a client id in its settings. {said}"
        ),
        _ if said.contains(&root) => said,
        _ => format!("{said}: {root}"),
    }
}
