//! OAuth through rmcp: a server's tokens, kept fresh and handed only to that server.

mod callback;
mod sign_in;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use futures::future::BoxFuture;
use parking_lot::Mutex;
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationMetadata, CredentialStore,
    InMemoryCredentialStore, OAuthClientConfig, StoredCredentials,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::link::{place, root_cause};
use crate::model::{Error, ErrorCode, Result, Secrets, SignIn, one_line, text_at};

/// A token is renewed this long before it expires, or at half its life if that is shorter.
const RENEW_EARLY: u64 = 30;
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

/// All that a sign-in leaves behind. A stored format, in the keyring.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Grant {
    /// The refusal that led to the issuer, and leads to it again for a refresh.
    challenge: Option<String>,
    private_issuer: bool,
    /// Taskwatch registered the client itself, and the issuer has not disowned it.
    registered: bool,
    client_secret: Option<String>,
    redirect_uri: String,
    /// They name their issuer, and rmcp refreshes them with no other.
    credentials: StoredCredentials,
}

impl Grant {
    fn tokens(&self) -> Value {
        json!(self.credentials.token_response)
    }

    fn access_token(&self) -> Option<String> {
        text_at(&self.tokens(), "access_token")
    }

    fn is_expiring(&self) -> bool {
        let life = self.tokens()["expires_in"].as_u64().zip(self.credentials.token_received_at);
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        life.is_some_and(|(life, since)| {
            now + RENEW_EARLY.min(life / 2) >= since.saturating_add(life)
        })
    }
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
        let standing = Mutex::new(Standing { state, challenge: None, in_use: VecDeque::new() });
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
        let Some(grant) =
            held.grant.as_mut().filter(|grant| grant.tokens()["refresh_token"].is_string())
        else {
            return;
        };
        let refreshed = async {
            let issuer = match held.refresher.take() {
                Some(issuer) => issuer,
                None => Issuer::of(grant, resource).await?,
            };
            issuer.store.save(grant.credentials.clone()).await?;
            issuer.manager.refresh_token().await?;
            Ok((issuer.credentials().await?, issuer))
        };
        match refreshed.await {
            Ok((credentials, issuer)) => {
                grant.credentials = credentials;
                (held.refresher, held.unsaved) = (Some(issuer), true);
            }
            Err(AuthError::TokenRefreshRejected(_)) => {
                grant.credentials.token_response = None;
                held.unsaved = true;
            }
            Err(AuthError::TokenRefreshFailed(cause))
                if cause.contains("invalid_client") || cause.contains("unauthorized_client") =>
            {
                (grant.credentials.token_response, grant.registered) = (None, false);
                held.unsaved = true;
            }
            Err(cause) => {
                tracing::warn!(cause = self.mask(&cause.to_string()), "could not refresh a token");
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
        let secrets = [
            grant.access_token(),
            text_at(&grant.tokens(), "refresh_token"),
            grant.client_secret.clone(),
        ];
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

/// The authorization server that a resource names.
struct Issuer {
    manager: AuthorizationManager,
    metadata: AuthorizationMetadata,
    store: InMemoryCredentialStore,
}

impl Issuer {
    async fn discover(
        resource: &Url,
        challenge: Option<&str>,
        private: bool,
    ) -> Result<Self, AuthError> {
        // The issuer is told the resource's address, and no secret in it is the issuer's business.
        let resource = place(resource);
        let mut manager = if private {
            AuthorizationManager::new_allowing_private_addresses(resource).await?
        } else {
            AuthorizationManager::new(resource).await?
        };
        let metadata = manager.resolve_metadata_from_challenge(challenge).await?.metadata;
        let store = InMemoryCredentialStore::new();
        manager.set_metadata(metadata.clone());
        manager.set_credential_store(store.clone());
        Ok(Self { manager, metadata, store })
    }

    async fn of(grant: &Grant, resource: &Url) -> Result<Self, AuthError> {
        let mut issuer =
            Self::discover(resource, grant.challenge.as_deref(), grant.private_issuer).await?;
        issuer.use_client(
            &grant.credentials.client_id,
            grant.client_secret.clone(),
            &grant.redirect_uri,
        )?;
        Ok(issuer)
    }

    fn use_client(
        &mut self,
        id: &str,
        secret: Option<String>,
        redirect_uri: &str,
    ) -> Result<(), AuthError> {
        let mut client = OAuthClientConfig::new(id, redirect_uri);
        client.client_secret = secret;
        self.manager.configure_client(client)
    }

    async fn credentials(&self) -> Result<StoredCredentials, AuthError> {
        self.store.load().await?.ok_or(AuthError::AuthorizationRequired)
    }

    /// As rmcp records it in credentials.
    fn name(&self) -> &str {
        self.metadata.issuer.as_deref().unwrap_or(&self.metadata.token_endpoint)
    }
}

fn failure(cause: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorCode::Unauthorized,
        format!("Could not sign in. {}", one_line(&cause.to_string(), 600)),
    )
}

fn explain(cause: AuthError) -> Error {
    let root = root_cause(&cause);
    match cause {
        AuthError::RegistrationFailed(_) => failure(format!(
            "The server did not let Taskwatch register itself, so it may need a client id in its settings. {cause}"
        )),
        _ if cause.to_string().contains(&root) => failure(cause),
        _ => failure(format!("{cause}: {root}")),
    }
}
