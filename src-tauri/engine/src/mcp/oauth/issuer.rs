//! The authorization server that a resource names: finding it, and getting tokens from it.

use std::sync::Arc;

use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationMetadata, AuthorizationMetadataResolution,
    AuthorizationMetadataSource, CredentialStore, InMemoryCredentialStore, OAuthClientConfig,
    OAuthHttpClient, StoredCredentials,
};
use serde_json::json;
use url::Url;

use super::grant::{Client, Grant, OFFLINE_ACCESS};
use super::http::IssuerHttp;
use crate::mcp::http_client::place;

const AUTH_METHODS: &str = "token_endpoint_auth_methods_supported";

pub struct Issuer {
    pub manager: AuthorizationManager,
    pub metadata: AuthorizationMetadata,
    /// False where nothing is published, and the default paths of MCP 2025-03-26 stand in.
    pub has_metadata: bool,
    pub http: Arc<IssuerHttp>,
    store: InMemoryCredentialStore,
}

/// Why a refresh gave no tokens.
pub enum RefreshFailure {
    TokenRefused,
    ClientRefused,
    /// It may work later.
    Other(AuthError),
}

impl Issuer {
    pub async fn discover(
        resource: &Url,
        challenge: Option<&str>,
        private: bool,
    ) -> Result<Self, AuthError> {
        let http = IssuerHttp::new(resource, private);
        // The issuer is told the resource's address, and no secret in it is the issuer's business.
        let mut manager =
            AuthorizationManager::new_with_oauth_http_client(place(resource), http.clone()).await?;
        let found = match manager.resolve_metadata_from_challenge(challenge).await {
            Err(cause) if private => at_private_address(cause, http.clone()).await,
            found => found.map(published),
        };
        let (metadata, has_metadata) = match (found, http.noted().bad_gateway) {
            (Ok((_, false)) | Err(AuthError::AuthorizationServersUnavailable { .. }), Some(at)) => {
                return Err(AuthError::MetadataError(format!("{at} answered 502 Bad Gateway.")));
            }
            (found, _) => found?,
        };
        let store = InMemoryCredentialStore::new();
        manager.set_metadata(metadata.clone());
        manager.set_credential_store(store.clone());
        Ok(Self { manager, metadata, has_metadata, http, store })
    }

    pub async fn of(grant: &Grant, resource: &Url) -> Result<Self, AuthError> {
        let mut issuer =
            Self::discover(resource, grant.challenge.as_deref(), grant.private_issuer).await?;
        issuer.use_client(&grant.credentials.client_id, &grant.client)?;
        Ok(issuer)
    }

    /// This is the name that rmcp records in credentials, so the two can be compared.
    pub fn name(&self) -> &str {
        self.metadata.issuer.as_deref().unwrap_or(&self.metadata.token_endpoint)
    }

    /// Whether the metadata has this flag set.
    pub fn declares(&self, flag: &str) -> bool {
        self.metadata.additional_fields.get(flag).is_some_and(|it| *it == true)
    }

    /// rmcp picks a way to send the secret from the metadata alone, so it is shown only the way
    /// that the client was registered with.
    pub fn use_client(&mut self, id: &str, client: &Client) -> Result<(), AuthError> {
        let mut metadata = self.metadata.clone();
        let supported = metadata.additional_fields.get(AUTH_METHODS).and_then(|it| it.as_array());
        let method = client.auth_method.as_deref().filter(|method| {
            supported.is_none_or(|all| all.is_empty() || all.iter().any(|it| it == method))
        });
        if let Some(method) = method {
            metadata.additional_fields.insert(AUTH_METHODS.into(), json!([method]));
        }
        let mut config = OAuthClientConfig::new(id, &client.redirect_uri);
        config.client_secret = client.secret.clone().filter(|_| method != Some("none"));
        self.manager.set_metadata(metadata);
        self.manager.configure_client(config)
    }

    pub async fn credentials(&self) -> Result<StoredCredentials, AuthError> {
        self.store.load().await?.ok_or(AuthError::AuthorizationRequired)
    }

    /// Whether the latest token request was refused for its client.
    pub fn has_refused_client(&self) -> bool {
        self.http.noted().refusal.as_deref().is_some_and(refuses_client)
    }

    /// Some issuers refuse a refresh that names scopes. Entra refuses one that does not, or gives
    /// a token for other scopes. So they are named only after it has gone wrong without them.
    pub async fn refresh(
        &mut self,
        old: &StoredCredentials,
    ) -> Result<StoredCredentials, RefreshFailure> {
        self.store.save(old.clone()).await.map_err(RefreshFailure::Other)?;
        let granted = &old.granted_scopes;
        let plain = self.refresh_for(&[]).await;
        let may_want_scopes = match &plain {
            Ok(new) => lacks_any(new, granted),
            Err(RefreshFailure::ClientRefused) => false,
            Err(_) => self.http.noted().refusal.is_some(),
        };
        if may_want_scopes && !granted.is_empty() {
            return self.refresh_for(granted).await.or(plain);
        }
        plain
    }

    async fn refresh_for(
        &mut self,
        scopes: &[String],
    ) -> Result<StoredCredentials, RefreshFailure> {
        self.manager.set_refresh_scopes(scopes);
        match self.manager.refresh_token().await {
            Ok(_) => self.credentials().await.map_err(RefreshFailure::Other),
            Err(AuthError::TokenRefreshRejected(_)) => Err(RefreshFailure::TokenRefused),
            Err(_) if self.has_refused_client() => Err(RefreshFailure::ClientRefused),
            Err(cause) => Err(RefreshFailure::Other(cause)),
        }
    }
}

pub fn refuses_client(error: &str) -> bool {
    matches!(error, "invalid_client" | "unauthorized_client")
}

fn published(found: AuthorizationMetadataResolution) -> (AuthorizationMetadata, bool) {
    (found.metadata, found.source != AuthorizationMetadataSource::LegacyEndpointFallback)
}

/// With a client of ours, rmcp passes over an issuer that is named by a private IP address. So each
/// is asked directly, and the client's policy decides whether it may be.
pub async fn at_private_address(
    cause: AuthError,
    http: Arc<dyn OAuthHttpClient>,
) -> Result<(AuthorizationMetadata, bool), AuthError> {
    if let AuthError::AuthorizationServersUnavailable { authorization_servers, .. } = &cause {
        for name in authorization_servers {
            let asking = async {
                let mut manager =
                    AuthorizationManager::new_with_oauth_http_client(name, http.clone()).await?;
                manager.set_expected_issuer(name)?;
                manager.resolve_metadata().await
            };
            if let Ok(found) = asking.await {
                return Ok(published(found));
            }
        }
    }
    Err(cause)
}

/// A reply that names no scopes has them all.
fn lacks_any(new: &StoredCredentials, granted: &[String]) -> bool {
    json!(new.token_response)["scope"].as_str().is_some_and(|given| {
        granted.iter().any(|it| it != OFFLINE_ACCESS && !given.split(' ').any(|name| name == it))
    })
}
