//! All that a sign-in leaves behind. A stored format, in the keyring: a new field needs a default.

use std::time::SystemTime;

use rmcp::transport::auth::StoredCredentials;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::model::text_at;

/// A token is renewed this long before it expires, or at half its life if that is shorter.
const RENEW_EARLY: u64 = 30;
/// The scope that asks for a refresh token.
pub const OFFLINE_ACCESS: &str = "offline_access";

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    /// The refusal that led to the issuer, and leads to it again for a refresh.
    pub challenge: Option<String>,
    pub private_issuer: bool,
    #[serde(flatten)]
    pub client: Client,
    /// An issuer may grant them under other names, which it would not take in a request.
    pub requested_scopes: Option<Vec<String>>,
    /// They name their issuer, and rmcp refreshes them with no other.
    pub credentials: StoredCredentials,
}

/// What an issuer knows Taskwatch by, besides the client id.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Client {
    /// Taskwatch registered the client itself, and the issuer has not disowned it.
    pub registered: bool,
    #[serde(rename = "clientSecret")]
    pub secret: Option<String>,
    /// How the registration said to send the secret.
    pub auth_method: Option<String>,
    pub redirect_uri: String,
}

impl Grant {
    pub fn access_token(&self) -> Option<String> {
        text_at(&self.tokens(), "access_token")
    }

    pub fn refresh_token(&self) -> Option<String> {
        text_at(&self.tokens(), "refresh_token")
    }

    pub fn is_expiring(&self) -> bool {
        let life = self.tokens()["expires_in"].as_u64().zip(self.credentials.token_received_at);
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        life.is_some_and(|(life, since)| {
            now + RENEW_EARLY.min(life / 2) >= since.saturating_add(life)
        })
    }

    /// The scopes that a later sign-in must ask for again.
    pub fn scopes(&self) -> &[String] {
        self.requested_scopes.as_ref().unwrap_or(&self.credentials.granted_scopes)
    }

    fn tokens(&self) -> Value {
        json!(self.credentials.token_response)
    }
}
