//! Sign-ins and refreshes against an issuer that behaves as real ones are known to.

mod addresses;
mod clients;
mod discovery;
mod issuer;
mod scopes;
mod tokens;

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::Value;
use url::Url;

use self::issuer::ScriptedIssuer;
use super::{Authorizer, GrantStore};
use crate::model::{OAuthSettings, Result, SignIn};

#[derive(Clone, Default)]
struct SavedGrant(Arc<Mutex<Option<String>>>);

impl GrantStore for SavedGrant {
    fn load(&self) -> BoxFuture<'_, Result<Option<String>>> {
        async { Ok(self.0.lock().clone()) }.boxed()
    }

    fn save(&self, grant: Option<String>) -> BoxFuture<'_, Result<()>> {
        *self.0.lock() = grant;
        async { Ok(()) }.boxed()
    }

    fn show(&self, _: SignIn) {}
}

struct Scene {
    issuer: ScriptedIssuer,
    settings: OAuthSettings,
    saved: SavedGrant,
    authorizer: Arc<Authorizer>,
}

impl Scene {
    async fn new() -> Self {
        let saved = SavedGrant::default();
        let authorizer = Authorizer::new(Box::new(saved.clone()), false);
        let issuer = ScriptedIssuer::start().await;
        Self { issuer, settings: OAuthSettings::default(), saved, authorizer }
    }

    async fn signed_in() -> Self {
        let scene = Self::new().await;
        scene.sign_in().await.unwrap();
        scene
    }

    fn resource(&self) -> Url {
        Url::parse(&self.issuer.at("/mcp")).unwrap()
    }

    /// Keeps only what was saved, as a new host does.
    fn restart(&mut self) {
        self.authorizer = Authorizer::new(Box::new(self.saved.clone()), true);
    }

    fn saved_tokens(&self) -> Value {
        let mut grant: Value = serde_json::from_str(self.saved.0.lock().as_ref().unwrap()).unwrap();
        grant["credentials"]["token_response"].take()
    }

    /// The person gives up if the browser ends on a page of the issuer's.
    async fn sign_in(&self) -> Result<()> {
        let pending =
            self.authorizer.begin_sign_in(&self.resource(), self.settings.clone()).await?;
        let browser = reqwest::Client::builder().user_agent("browser").no_proxy().build().unwrap();
        let visit = browser.get(pending.url.clone()).send();
        let stranded = async {
            let page = visit.await.unwrap();
            if page.url().path() == "/callback" {
                std::future::pending::<()>().await;
            }
            crate::model::Error::conflict(format!("The browser stayed at {}.", page.url().path()))
        };
        tokio::select! {
            outcome = pending.finish() => outcome,
            error = stranded => Err(error),
        }
    }

    async fn token(&self) -> Option<String> {
        self.authorizer.tokens().token(&self.resource(), None).await.unwrap()
    }

    /// The token that follows once the server has refused the present one.
    async fn refresh(&self) -> Option<String> {
        let refused = self.token().await;
        self.authorizer.tokens().token(&self.resource(), refused.as_deref()).await.unwrap()
    }
}

#[track_caller]
fn assert_fails(outcome: Result<()>, words: &str) -> String {
    let message = outcome.unwrap_err().message;
    assert!(message.contains(words), "{message}");
    message
}
