//! Which addresses a server may send a sign-in to.

use std::sync::Arc;

use reqwest::{Method, Request};
use rmcp::transport::auth::{AuthError, OAuthHttpClient, OAuthHttpClientFuture, OAuthHttpRequest};
use serde_json::{Value, json};
use url::Url;

use super::issuer::{METADATA, ScriptedIssuer};
use crate::mcp::http_client::root_cause;
use crate::mcp::oauth::http::IssuerHttp;
use crate::mcp::oauth::issuer::at_private_address;

#[tokio::test]
async fn a_public_server_cannot_lead_to_this_machine_by_address_or_by_name() {
    let local = ScriptedIssuer::start().await;
    let public = Url::parse("https://mcp.invalid/mcp").unwrap();
    for (host, private) in [("127.0.0.1", false), ("localhost", false), ("localhost", true)] {
        let url = Url::parse(&local.at(METADATA).replace("127.0.0.1", host)).unwrap();
        let send = async |resource| {
            IssuerHttp::new(resource, private).send(Request::new(Method::GET, url.clone())).await
        };
        let before = local.seen(METADATA).len();

        let refusal = root_cause(&*send(&public).await.unwrap_err());

        assert!(refusal.contains("not a public address"), "{refusal}");
        assert_eq!(local.seen(METADATA).len(), before);
        assert_eq!(send(&url).await.unwrap().status(), 200);
    }
}

/// Serves metadata from memory, since tests listen on no private address.
struct Published(Value);

impl OAuthHttpClient for Published {
    fn execute(&self, asked: OAuthHttpRequest) -> OAuthHttpClientFuture<'_> {
        let status = if asked.request.uri().path() == METADATA { 200 } else { 404 };
        let response = http::Response::builder().status(status).body(self.0.to_string().into());
        Box::pin(async { Ok(response?) })
    }
}

#[tokio::test]
async fn an_issuer_named_by_a_private_address_is_found_if_its_metadata_is_its_own() {
    let named = "https://10.0.0.5";
    for (issuer, is_found) in [(named, true), ("https://other.invalid", false)] {
        let passed_over = AuthError::AuthorizationServersUnavailable {
            resource_metadata_url: Url::parse("https://mcp.invalid/metadata").unwrap(),
            authorization_servers: vec![named.to_owned()],
        };
        let metadata =
            json!({ "issuer": issuer, "authorization_endpoint": "a", "token_endpoint": "t" });

        let found = at_private_address(passed_over, Arc::new(Published(metadata))).await;

        let found = found.ok().and_then(|(metadata, _)| metadata.issuer);
        assert_eq!(found.as_deref(), is_found.then_some(named));
    }
}
