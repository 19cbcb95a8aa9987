//! The front of OAuth for one server.

use std::sync::Arc;

use url::Url;

use super::sign_in::PendingSignIn;
use super::tokens::{GrantStore, Tokens};
use crate::model::{OAuthSettings, Result, SignIn};

/// A server's sessions share one of these, since a refresh token may be good only once.
pub struct Authorizer(Arc<Tokens>);

impl Authorizer {
    /// Without `has_grant` the keyring is not touched, since a locked one would prompt.
    pub fn new(grants: Box<dyn GrantStore>, has_grant: bool) -> Arc<Self> {
        Arc::new(Self(Tokens::new(grants, has_grant)))
    }

    pub fn state(&self) -> SignIn {
        self.0.state()
    }

    /// `settings` has its client secret filled in.
    pub async fn begin_sign_in(
        &self,
        resource: &Url,
        settings: OAuthSettings,
    ) -> Result<PendingSignIn> {
        PendingSignIn::begin(self.0.clone(), resource, settings).await
    }

    pub async fn sign_out(&self) -> Result<()> {
        self.0.sign_out().await
    }

    pub(in crate::mcp) fn tokens(&self) -> &Arc<Tokens> {
        &self.0
    }
}
