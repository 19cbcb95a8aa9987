//! The sign-in itself: from discovery, through the person's browser, to a saved grant.

use std::sync::Arc;
use std::time::Duration;

use url::Url;

use super::callback::Callback;
use super::{Authorizer, Grant, Issuer, explain, failure};
use crate::model::{OAuthSettings, Result, SignIn};

const PATIENCE: Duration = Duration::from_secs(600);

/// Waits for the browser. Dropping it stops listening.
pub struct PendingSignIn {
    /// For the browser. Always http or https.
    pub url: Url,
    authorizer: Arc<Authorizer>,
    issuer: Issuer,
    callback: Callback,
    challenge: Option<String>,
    client: Client,
    private_issuer: bool,
}

impl Authorizer {
    /// `settings` has its client secret filled in.
    pub async fn begin_sign_in(
        self: &Arc<Self>,
        resource: &Url,
        settings: OAuthSettings,
    ) -> Result<PendingSignIn> {
        // A missing keyring should show before the person has gone to any trouble.
        self.keeper.load().await?;
        let earlier = {
            let mut held = self.held.lock().await;
            self.read(&mut held).await?;
            held.grant.clone()
        };
        let challenge = self
            .standing
            .lock()
            .challenge
            .clone()
            .or(earlier.as_ref().and_then(|it| it.challenge.clone()));
        let mut issuer = Issuer::discover(resource, challenge.as_deref(), settings.private_issuer)
            .await
            .map_err(explain)?;

        let earlier = match earlier {
            Some(grant) if grant.credentials.issuer.as_deref() == Some(issuer.name()) => {
                Some(grant)
            }
            Some(Grant { credentials, .. })
                if Some(&credentials.client_id) == settings.client_id.as_ref() =>
            {
                return Err(failure(format!(
                    "The server now names the issuer {}, and this client belongs to {}. If you trust \
                     the new one, sign out first.",
                    issuer.name(),
                    credentials.issuer.as_deref().unwrap_or("another"),
                )));
            }
            _ => None,
        };
        // A wider sign-in must not lose what the narrower one allowed.
        let mut scopes = issuer.manager.select_initial_scopes(&[]).await;
        for scope in
            earlier.iter().flat_map(|it| &it.credentials.granted_scopes).chain(&settings.scopes)
        {
            if !scopes.contains(scope) {
                scopes.push(scope.clone());
            }
        }
        let scopes: Vec<&str> = scopes.iter().map(String::as_str).collect();

        let own = earlier.filter(|grant| grant.registered);
        let registered_port =
            own.as_ref().and_then(|grant| Url::parse(&grant.redirect_uri).ok()?.port());
        let callback = match Callback::listen(settings.callback_port.or(registered_port)).await {
            // Issuers are meant to take any loopback port, though not all do.
            Err(_) if settings.callback_port.is_none() => Callback::listen(None).await,
            listening => listening,
        }?;
        let client = introduce(&mut issuer, &settings, own, &callback.uri, &scopes).await?;
        let url = issuer.manager.get_authorization_url(&scopes).await.map_err(explain)?;
        let url = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url
            .ok_or_else(|| failure("The server's sign-in page is not an http or https address."))?;
        let (authorizer, private_issuer) = (self.clone(), settings.private_issuer);
        Ok(PendingSignIn { url, authorizer, issuer, callback, challenge, client, private_issuer })
    }
}

struct Client {
    registered: bool,
    secret: Option<String>,
}

/// Says who the client is, in the specification's order of preference. A client that we registered
/// earlier is kept, since a server may show a task only to the client that started it.
async fn introduce(
    issuer: &mut Issuer,
    settings: &OAuthSettings,
    own: Option<Grant>,
    redirect_uri: &str,
    scopes: &[&str],
) -> Result<Client> {
    let takes_document =
        issuer.metadata.additional_fields.get("client_id_metadata_document_supported");
    let document = settings
        .client_metadata_url
        .as_ref()
        .filter(|_| takes_document.is_some_and(|it| *it == true));
    let (id, secret, registered) = match (&settings.client_id, document, &own) {
        (Some(id), ..) => (id, settings.client_secret.clone(), false),
        (_, Some(document), _) => (document, None, false),
        (.., Some(own)) => (&own.credentials.client_id, own.client_secret.clone(), true),
        _ => {
            let client = issuer.manager.register_client("Taskwatch", redirect_uri, scopes).await;
            return Ok(Client { registered: true, secret: client.map_err(explain)?.client_secret });
        }
    };
    issuer.use_client(id, secret.clone(), redirect_uri).map_err(explain)?;
    Ok(Client { registered, secret })
}

impl PendingSignIn {
    /// Returns once the grant is in the keyring.
    pub async fn finish(self) -> Result<()> {
        let state = self.url.query_pairs().find(|(name, _)| name == "state").unwrap_or_default().1;
        let arrival = tokio::time::timeout(PATIENCE, self.callback.arrival(&state)).await;
        let arrival =
            arrival.map_err(|_| failure("The browser did not come back within 10 minutes."))?;
        let outcome = async {
            let Some(code) = arrival.get("code") else {
                let said = arrival.get("error_description").or(arrival.get("error"));
                return Err(failure(format!("The server said: {}", said.unwrap_or("nothing"))));
            };
            self.issuer
                .manager
                .exchange_code_for_token_with_issuer(code, &state, arrival.get("iss"))
                .await
                .map_err(explain)?;
            self.keep().await
        };
        let outcome = outcome.await;
        arrival.answer(outcome.is_ok()).await;
        outcome
    }

    async fn keep(&self) -> Result<()> {
        let authorizer = &self.authorizer;
        let grant = Grant {
            challenge: self.challenge.clone(),
            private_issuer: self.private_issuer,
            registered: self.client.registered,
            client_secret: self.client.secret.clone(),
            redirect_uri: self.callback.uri.clone(),
            credentials: self.issuer.credentials().await.map_err(explain)?,
        };
        let mut held = authorizer.held.lock().await;
        (held.grant, held.unsaved, held.refresher, held.failed_at) =
            (Some(grant), true, None, None);
        authorizer.write(&mut held).await?;
        authorizer.standing.lock().challenge = None;
        authorizer.stand(SignIn::In);
        Ok(())
    }
}
