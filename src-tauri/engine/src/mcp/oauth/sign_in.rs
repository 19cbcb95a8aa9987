//! The sign-in itself: from discovery, through the person's browser, to a saved grant.

use std::sync::Arc;
use std::time::Duration;

use url::Url;

use super::authorization;
use super::callback::{BrowserReturn, Callback};
use super::client::{Earlier, introduce};
use super::errors::{explain, explanation, failure, wants_more_scope};
use super::grant::{Client, Grant, OFFLINE_ACCESS};
use super::issuer::{Issuer, refuses_client};
use super::tokens::{BeforeSignIn, Tokens};
use crate::model::{OAuthSettings, Result, Secrets};

const BROWSER_WAIT: Duration = Duration::from_secs(600);
/// After this many sign-ins in a row from which the browser did not come back, a registered client
/// is taken for dead. One proves little, since the person may just have closed the tab.
const MOST_UNANSWERED: u32 = 2;

/// Waits for the browser. Dropping it stops listening.
pub struct PendingSignIn {
    /// The browser is to open this. It is always http or https.
    pub url: Url,
    tokens: Arc<Tokens>,
    issuer: Issuer,
    callback: Callback,
    challenge: Option<String>,
    client: Client,
    scopes: Vec<String>,
    private_issuer: bool,
}

impl PendingSignIn {
    pub(super) async fn begin(
        tokens: Arc<Tokens>,
        resource: &Url,
        settings: OAuthSettings,
    ) -> Result<Self> {
        let BeforeSignIn { grant: earlier, challenge: latest, unanswered } =
            tokens.before_sign_in().await?;
        // A server that wants a wider token has just accepted this client's.
        let in_doubt = !latest.as_deref().is_some_and(wants_more_scope);
        let challenge = latest.or(earlier.as_ref().and_then(|it| it.challenge.clone()));
        let mut issuer = Issuer::discover(resource, challenge.as_deref(), settings.private_issuer)
            .await
            .map_err(explain)?;
        authorization::require_safe(&issuer)?;
        let earlier = of_same_issuer(earlier, &issuer, &settings)?;
        let scopes = choose_scopes(&issuer, earlier.as_ref(), &settings).await;
        let names: Vec<&str> = scopes.iter().map(String::as_str).collect();

        let own = earlier.filter(|grant| grant.client.registered && unanswered < MOST_UNANSWERED);
        let registered_port =
            own.as_ref().and_then(|grant| Url::parse(&grant.client.redirect_uri).ok()?.port());
        let callback = match Callback::listen(settings.callback_port.or(registered_port)).await {
            // Issuers are meant to take any loopback port, though not all do.
            Err(_) if settings.callback_port.is_none() => Callback::listen(None).await,
            listening => listening,
        }?;
        let own = own.map(|grant| Earlier { grant, in_doubt });
        let client = introduce(&mut issuer, &settings, own, &callback.uri, &names).await?;
        let url = authorization::address(&issuer, &names).await?;
        tokens.count_unanswered();
        Ok(Self {
            url,
            tokens,
            issuer,
            callback,
            challenge,
            client,
            scopes,
            private_issuer: settings.private_issuer,
        })
    }

    /// Returns once the grant is in the keyring.
    pub async fn finish(self) -> Result<()> {
        let state = self.url.query_pairs().find(|(name, _)| name == "state").unwrap_or_default().1;
        let returned =
            tokio::time::timeout(BROWSER_WAIT, self.callback.wait_for_browser(&state)).await;
        let returned =
            returned.map_err(|_| failure("The browser did not come back within 10 minutes."))?;
        let redeemed = self.redeem(&returned, &state).await;
        returned.answer(redeemed.is_ok()).await;
        redeemed
    }

    async fn redeem(&self, returned: &BrowserReturn, state: &str) -> Result<()> {
        authorization::require_from(&self.issuer, returned)?;
        let Some(code) = returned.get("code") else {
            let error = returned.get("error");
            // Some issuers hold a client to the scopes that it was registered with.
            self.note_answer(error.is_some_and(|it| refuses_client(it) || it == "invalid_scope"));
            let said = returned.get("error_description").or(error);
            return Err(failure(format!("The server said: {}", said.unwrap_or("nothing"))));
        };
        // An issuer with no metadata has no name that its `iss` could be compared with.
        let name = returned.get("iss").filter(|_| self.issuer.has_metadata);
        let tokens =
            self.issuer.manager.exchange_code_for_token_with_issuer(code, state, name).await;
        self.note_answer(self.issuer.has_refused_client());
        tokens.map_err(|cause| {
            let mut secrets = Secrets::default();
            self.client.secret.as_deref().into_iter().chain([code]).for_each(|it| secrets.add(it));
            failure(secrets.mask(&explanation(&cause)))
        })?;
        self.keep().await
    }

    /// A registered client that was refused is replaced at the next sign-in.
    fn note_answer(&self, client_refused: bool) {
        let unanswered = if client_refused { MOST_UNANSWERED } else { 0 };
        self.tokens.set_unanswered(unanswered);
    }

    async fn keep(&self) -> Result<()> {
        let mut grant = Grant {
            challenge: self.challenge.clone(),
            private_issuer: self.private_issuer,
            client: self.client.clone(),
            requested_scopes: Some(self.scopes.clone()),
            credentials: self.issuer.credentials().await.map_err(explain)?,
        };
        // Entra grants this scope without listing it, and renews a refresh token only with it.
        let offline = OFFLINE_ACCESS.to_owned();
        if self.scopes.contains(&offline)
            && grant.refresh_token().is_some()
            && !grant.credentials.granted_scopes.contains(&offline)
        {
            grant.credentials.granted_scopes.push(offline);
        }
        self.tokens.replace_grant(grant).await
    }
}

/// Nothing that one issuer gave may go to another.
fn of_same_issuer(
    earlier: Option<Grant>,
    issuer: &Issuer,
    settings: &OAuthSettings,
) -> Result<Option<Grant>> {
    match earlier {
        Some(grant) if grant.credentials.issuer.as_deref() == Some(issuer.name()) => {
            Ok(Some(grant))
        }
        Some(Grant { credentials, .. })
            if Some(&credentials.client_id) == settings.client_id.as_ref() =>
        {
            Err(failure(format!(
                "The server now names the issuer {}, and this client belongs to {}. If you trust \
                 the new one, sign out first.",
                issuer.name(),
                credentials.issuer.as_deref().unwrap_or("another"),
            )))
        }
        _ => Ok(None),
    }
}

/// A wider sign-in must not lose what the narrower one allowed.
async fn choose_scopes(
    issuer: &Issuer,
    earlier: Option<&Grant>,
    settings: &OAuthSettings,
) -> Vec<String> {
    let own: Vec<&str> = settings.scopes.iter().map(String::as_str).collect();
    let mut scopes = issuer.manager.select_initial_scopes(&own).await;
    for scope in earlier.into_iter().flat_map(Grant::scopes).chain(&settings.scopes) {
        if !scopes.contains(scope) {
            scopes.push(scope.clone());
        }
    }
    scopes
}
