//! One server's tokens: read from the keyring, renewed, and saved before they are used.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::json;
use url::Url;

use super::errors::{explanation, wants_more_scope};
use super::grant::Grant;
use super::issuer::{Issuer, RefreshFailure};
use crate::model::{Error, Result, Secrets, SignIn, one_line};

/// How long a failed refresh stands for every request.
const FAILURE_STANDS: Duration = Duration::from_secs(2);
/// A server can echo a token that has just been replaced.
const TOKENS_MASKED: usize = 8;

/// Where the grant is kept between restarts.
pub trait GrantStore: Send + Sync {
    fn load(&self) -> BoxFuture<'_, Result<Option<String>>>;

    /// `None` removes it.
    fn save(&self, grant: Option<String>) -> BoxFuture<'_, Result<()>>;

    fn show(&self, state: SignIn);
}

/// `held` is locked before `sign_in`, and the grant store is never called under `sign_in`.
pub struct Tokens {
    grants: Box<dyn GrantStore>,
    /// Held through a refresh, so that there is one at a time.
    held: Arc<tokio::sync::Mutex<GrantState>>,
    sign_in: Mutex<SignInState>,
}

/// The grant, and how far it agrees with the keyring.
struct GrantState {
    /// The keyring has a grant that has not been read yet.
    unread: bool,
    grant: Option<Grant>,
    /// The grant is newer than the keyring's, and is not used until it is saved.
    unsaved: bool,
    refresher: Option<Issuer>,
    failed_at: Option<Instant>,
}

/// What can be asked without waiting for a refresh.
struct SignInState {
    state: SignIn,
    challenge: Option<String>,
    in_use: VecDeque<String>,
    /// How many sign-ins the browser has not come back from since the client last worked.
    unanswered: u32,
}

/// What a new sign-in builds on.
pub struct BeforeSignIn {
    pub grant: Option<Grant>,
    /// The server's latest refusal.
    pub challenge: Option<String>,
    pub unanswered: u32,
}

impl Tokens {
    pub fn new(grants: Box<dyn GrantStore>, has_grant: bool) -> Arc<Self> {
        let held = GrantState {
            unread: has_grant,
            grant: None,
            unsaved: false,
            refresher: None,
            failed_at: None,
        };
        let state = if has_grant { SignIn::In } else { SignIn::Out };
        let sign_in = Mutex::new(SignInState {
            state,
            challenge: None,
            in_use: VecDeque::new(),
            unanswered: 0,
        });
        Arc::new(Self { grants, held: Arc::new(held.into()), sign_in })
    }

    pub fn state(&self) -> SignIn {
        self.sign_in.lock().state
    }

    pub async fn sign_out(&self) -> Result<()> {
        let mut held = self.held.lock().await;
        if held.unread || held.grant.is_some() {
            self.grants.save(None).await?;
        }
        (held.unread, held.grant, held.unsaved, held.refresher) = (false, None, false, None);
        self.set_state(SignIn::Out);
        Ok(())
    }

    /// The token to send, renewed if it is about to expire or is the one that was `refused`.
    pub async fn token(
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
        // This is a task of its own, since a refresh that is dropped halfway has used up its token for nothing.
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
    pub fn challenged(&self, challenge: Option<&str>) {
        self.sign_in.lock().challenge = challenge.map(str::to_owned);
        self.set_state(SignIn::Needed);
    }

    /// The server took a token. That says nothing about a scope that it found wanting.
    pub fn accepted(&self) {
        if !self.sign_in.lock().challenge.as_deref().is_some_and(wants_more_scope) {
            self.set_state(SignIn::In);
        }
    }

    pub fn mask(&self, text: &str) -> String {
        let mut secrets = Secrets::default();
        self.sign_in.lock().in_use.iter().for_each(|secret| secrets.add(secret));
        secrets.mask(text)
    }

    /// Fails if there is no keyring, which should show before the person has gone to any trouble.
    pub async fn before_sign_in(&self) -> Result<BeforeSignIn> {
        self.grants.load().await?;
        let mut held = self.held.lock().await;
        self.read(&mut held).await?;
        let sign_in = self.sign_in.lock();
        let (challenge, unanswered) = (sign_in.challenge.clone(), sign_in.unanswered);
        Ok(BeforeSignIn { grant: held.grant.clone(), challenge, unanswered })
    }

    pub fn count_unanswered(&self) {
        self.sign_in.lock().unanswered += 1;
    }

    pub fn set_unanswered(&self, count: u32) {
        self.sign_in.lock().unanswered = count;
    }

    /// Takes the grant of a new sign-in. Returns once it is in the keyring.
    pub async fn replace_grant(&self, grant: Grant) -> Result<()> {
        let mut held = self.held.lock().await;
        (held.grant, held.unsaved, held.refresher, held.failed_at) =
            (Some(grant), true, None, None);
        self.write(&mut held).await?;
        self.sign_in.lock().challenge = None;
        self.set_state(SignIn::In);
        Ok(())
    }

    /// A failure leaves the old token to be refused by the server, which holds the run, and the
    /// next request tries again.
    async fn refresh(&self, held: &mut GrantState, resource: &Url) {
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
                self.sign_in.lock().unanswered = 0;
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

    async fn read(&self, held: &mut GrantState) -> Result<()> {
        if held.unread {
            // A grant that cannot be read is as good as none: the server asks for a new sign-in.
            held.grant =
                self.grants.load().await?.and_then(|grant| serde_json::from_str(&grant).ok());
            held.unread = false;
            held.grant.iter().for_each(|grant| self.conceal(grant));
        }
        Ok(())
    }

    async fn write(&self, held: &mut GrantState) -> Result<()> {
        if let Some(grant) = held.grant.as_ref().filter(|_| held.unsaved) {
            self.conceal(grant);
            self.grants.save(Some(json!(grant).to_string())).await?;
            held.unsaved = false;
        }
        Ok(())
    }

    fn conceal(&self, grant: &Grant) {
        let in_use = &mut self.sign_in.lock().in_use;
        let secrets = [grant.access_token(), grant.refresh_token(), grant.client.secret.clone()];
        secrets.into_iter().flatten().for_each(|secret| in_use.push_front(secret));
        in_use.truncate(TOKENS_MASKED);
    }

    fn set_state(&self, state: SignIn) {
        if std::mem::replace(&mut self.sign_in.lock().state, state) != state {
            self.grants.show(state);
        }
    }
}
